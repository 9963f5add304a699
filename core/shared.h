/* What several files of the core use, and Python does not. */
#ifndef SDB_SHARED_H
#define SDB_SHARED_H

#include <stdbool.h>
#include <stddef.h>
#include <string.h>

#include "core.h"

/* Eight bytes at any address, with the first as the lowest. */
static inline uint64_t word_at(const uint8_t *bytes) {
    uint64_t word;
    memcpy(&word, bytes, sizeof word);
#if __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__
    word = __builtin_bswap64(word);
#endif
    return word;
}

static inline uint64_t in_each_byte(uint8_t byte) { return byte * UINT64_C(0x0101010101010101); }

/* The high bit of each byte that is 0. */
static inline uint64_t zero_bytes(uint64_t word) {
    uint64_t low = in_each_byte(0x7F);
    return ~(((word & low) + low) | word | low);
}

static inline int64_t first_byte(uint64_t high_bits) { return __builtin_ctzll(high_bits) / 8; }

static inline bool is_digit(uint8_t byte) { return byte >= '0' && byte <= '9'; }

static inline int64_t smaller(int64_t a, int64_t b) { return a < b ? a : b; }

/* The power of two that a table needs to hold so many items and be at most half full. */
static inline int table_bits(int64_t items) {
    return 64 - __builtin_clzll((uint64_t)(2 * items - 1) | 1);
}

/* Read a number such as -12.5e3. Gives where it ends, or NULL if there is none. */
const uint8_t *read_decimal(const uint8_t *at, const uint8_t *end, double *number);

#endif
