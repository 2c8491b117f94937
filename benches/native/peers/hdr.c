// HdrHistogram_c at two significant figures, which is an error of 1%.

#include <hdr/hdr_histogram.h>
#include <stddef.h>
#include <stdint.h>

struct hdr_histogram *create(int64_t highest) {
    struct hdr_histogram *histogram;
    return hdr_init(1, highest, 2, &histogram) == 0 ? histogram : NULL;
}

void destroy(struct hdr_histogram *histogram) { hdr_close(histogram); }

void record(struct hdr_histogram *histogram, const int64_t *values, size_t len) {
    for (size_t i = 0; i < len; i++) {
        hdr_record_value(histogram, values[i]);
    }
}

int64_t count(const struct hdr_histogram *histogram) { return histogram->total_count; }

int64_t quantile(const struct hdr_histogram *histogram, double q) {
    return hdr_value_at_percentile(histogram, 100 * q);
}
