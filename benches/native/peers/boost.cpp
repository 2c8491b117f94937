// Boost.Bloom in the shape of a split-block filter: eight bits in one block of 256.

#include <boost/bloom.hpp>
#include <cstddef>
#include <cstdint>

// The default hash takes one multiplication for an integer.
using Filter = boost::bloom::filter<std::uint64_t, 1, boost::bloom::fast_multiblock32<8>>;

extern "C" {

Filter *create(const std::uint64_t *keys, std::size_t len, std::size_t bits) {
    return new Filter(keys, keys + len, bits);
}

void destroy(Filter *filter) { delete filter; }

std::size_t capacity(const Filter *filter) { return filter->capacity(); }

void single(const Filter *filter, const std::uint64_t *keys, std::size_t len, bool *__restrict found) {
    for (std::size_t i = 0; i < len; i++) {
        found[i] = filter->may_contain(keys[i]);
    }
}

void bulk(const Filter *filter, const std::uint64_t *keys, std::size_t len, bool *__restrict found) {
    filter->may_contain(keys, keys + len, [found](std::uint64_t, bool answer) mutable { *found++ = answer; });
}
}
