// DPDK's rte_member sketch: a Count-Min sketch of 64-bit counters, and a heap of the top keys.

#define _GNU_SOURCE
#include <rte_eal.h>
#include <rte_member.h>
#include <rte_memory.h>
#include <rte_random.h>
#include <rte_vect.h>
#include <sched.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

// Starts DPDK on the calling thread's core, with no device, huge page or socket.
bool start(void) {
    static char core[32];
    static char *arguments[] = {"native", "--no-huge", "--no-pci",  "--no-shconf",        "--no-telemetry",
                                "-m64",   core,        "--no-hpet", "--log-level=*:error"};
    snprintf(core, sizeof core, "--lcores=0@%d", sched_getcpu());
    if (rte_eal_init(RTE_DIM(arguments), arguments) < 0) {
        return false;
    }
    // DPDK leaves AVX-512 unused unless it is asked.
    return rte_vect_set_max_simd_bitwidth(RTE_VECT_SIMD_512) == 0;
}

// A weighted sketch counts every key, and samples only the updates of its heap.
struct rte_member_setsum *create(uint32_t columns, uint32_t listed, float rate, bool weighted) {
    const struct rte_member_parameters parameters = {
        .name = "top",
        .type = RTE_MEMBER_TYPE_SKETCH,
        .key_len = sizeof(uint64_t),
        .prim_hash_seed = 1,
        .sec_hash_seed = 2,
        // DPDK derives the columns from the error, and rounds down.
        .error_rate = 4 / (columns + 0.5) / (weighted ? 1 : rate),
        .sample_rate = rate,
        .top_k = listed,
        .extra_flag = weighted ? RTE_MEMBER_SKETCH_COUNT_BYTE : 0,
        .socket_id = SOCKET_ID_ANY,
    };
    rte_srand(1);
    return rte_member_create(&parameters);
}

void destroy(struct rte_member_setsum *sketch) { rte_member_free(sketch); }

size_t counter_bytes(const struct rte_member_setsum *sketch) {
    return sizeof(uint64_t) * sketch->num_row * sketch->num_col;
}

void add(const struct rte_member_setsum *sketch, const uint64_t *keys, size_t len) {
    if (sketch->count_byte) {
        for (size_t i = 0; i < len; i++) {
            rte_member_add_byte_count(sketch, &keys[i], 1);
        }
    } else {
        for (size_t i = 0; i < len; i++) {
            rte_member_add(sketch, &keys[i], 1);
        }
    }
}

// Writes the listed keys, heaviest first.
void rank(const struct rte_member_setsum *sketch, uint64_t *keys) {
    void *slots[sketch->topk];
    uint64_t counts[sketch->topk];
    const int len = rte_member_report_heavyhitter(sketch, slots, counts);
    for (int i = 0; i < len; i++) {
        memcpy(&keys[i], slots[i], sizeof keys[i]);
    }
}
