/* Choosing, mapping and inverting rows of label numbers. */

#include <math.h>

#include "shared.h"

/* A row of up to so many kets is searched for a repeat, and a longer one has a hash table. */
#define SHORT_ROW 8
/* What kets so far ahead will touch is fetched early. */
#define AHEAD 16

void sdb_take_rows(const int64_t *offsets, const int32_t *ids, const double *values,
                   const int64_t *chosen, int64_t count, int32_t *new_ids, double *new_values) {
    for (int64_t i = 0, at = 0; i < count; i++) {
        if (chosen[i] < 0) continue;
        for (int64_t ket = offsets[chosen[i]]; ket < offsets[chosen[i] + 1]; ket++, at++) {
            new_ids[at] = ids[ket];
            if (values) new_values[at] = values[ket];
        }
    }
}

int64_t sdb_drop_empty_rows(int64_t *offsets, int64_t count, int32_t *kept) {
    int64_t filled = 0;
    for (int64_t row = 0; row < count; row++) {
        int64_t end = offsets[row + 1];
        if (end == offsets[filled]) continue;
        kept[filled] = (int32_t)row;
        offsets[++filled] = end;
    }
    return filled;
}

void sdb_row_sums(const int64_t *offsets, const double *values, int64_t count, double *sums) {
    for (int64_t row = 0; row < count; row++) {
        double sum = 0;
        for (int64_t ket = offsets[row]; ket < offsets[row + 1]; ket++) sum += values[ket];
        sums[row] = sum;
    }
}

void sdb_mark(const int32_t *ids, int64_t count, uint8_t *marks) {
    for (int64_t i = 0; i < count; i++) marks[ids[i]] = true;
}

int64_t sdb_admit(const int32_t *ids, int64_t count, int32_t *ordinals, int64_t next,
                  int32_t *admitted) {
    int64_t added = 0;
    /* With no branch, since new labels come at random. */
    for (int64_t i = 0; i < count; i++) {
        int32_t old = ordinals[ids[i]], is_new = old < 0;
        ordinals[ids[i]] = old + is_new * (int32_t)(next + added + 1);
        admitted[added] = ids[i];
        added += is_new;
    }
    return added;
}

static inline int32_t first_of_group(int32_t *earlier, int32_t id) {
    while (earlier[id] != id) {
        earlier[id] = earlier[earlier[id]];
        id = earlier[id];
    }
    return id;
}

void sdb_join_labels(const int64_t *offsets, const int32_t *ids, int64_t count, int32_t *earlier) {
    for (int64_t row = 0; row < count; row++)
        for (int64_t ket = offsets[row] + 1; ket < offsets[row + 1]; ket++) {
            int32_t a = first_of_group(earlier, ids[ket - 1]);
            int32_t b = first_of_group(earlier, ids[ket]);
            earlier[a > b ? a : b] = a > b ? b : a;
        }
}

void sdb_settle_groups(int32_t *earlier, int64_t count) {
    for (int64_t id = 0; id < count; id++) earlier[id] = earlier[earlier[id]];
}

/* The labels of one row so far. A slot of `seen` holds a label's place in the row, plus 1. */
typedef struct {
    const int32_t *ids;
    int32_t *seen;
    int bits;
    uint64_t seed;
} RowSet;

static inline RowSet empty_set(const int32_t *ids, int64_t most, int32_t *seen, uint64_t seed) {
    RowSet set = {ids, seen, most <= SHORT_ROW ? 0 : table_bits(most), seed};
    if (set.bits) memset(seen, 0, sizeof *seen << set.bits);
    return set;
}

/* The label's place among the first `count`. If it has none, it is noted as the next. */
static inline int64_t place_in(const RowSet *set, int32_t id, int64_t count) {
    if (!set->bits) {
        int64_t place = count;
        for (int64_t at = 0; at < count; at++) place = set->ids[at] == id ? at : place;
        return place;
    }
    uint64_t hash = (uint64_t)id * set->seed, mask = (UINT64_C(1) << set->bits) - 1;
    uint64_t slot = (hash ^ hash >> 32) * set->seed >> (64 - set->bits);
    for (; set->seen[slot]; slot = (slot + 1) & mask)
        if (set->ids[set->seen[slot] - 1] == id) return set->seen[slot] - 1;
    set->seen[slot] = (int32_t)(count + 1);
    return count;
}

int32_t sdb_has_repeats(const int64_t *offsets, const int32_t *ids, int64_t count, int32_t *seen,
                        uint64_t seed) {
    for (int64_t row = 0; row < count; row++) {
        const int32_t *own = ids + offsets[row];
        int64_t length = offsets[row + 1] - offsets[row];
        RowSet set = empty_set(own, length, seen, seed);
        for (int64_t at = 0; at < length; at++)
            if (place_in(&set, own[at], at) != at) return true;
    }
    return false;
}

/* As `net` in values/numbers.py. */
static inline double net(double a, double b, double tolerance) {
    double size = fabs(a + b);
    return size > 0 && (size < tolerance * fabs(a) || size < tolerance * fabs(b)) ? 0 : a + b;
}

void sdb_label_sums(const int32_t *ids, const double *values, int64_t count, double tolerance,
                    double *sums) {
    for (int64_t i = 0; i < count; i++)
        sums[ids[i]] = net(sums[ids[i]], values ? values[i] : 1, tolerance);
}

int32_t sdb_merge_rows(const int64_t *offsets, const int32_t *ids, const double *values,
                       int64_t count, const int32_t *map, double tolerance, int32_t *seen,
                       uint64_t seed, int64_t *ends, int32_t *new_ids, double *new_values) {
    bool is_weighted = values != NULL;
    for (int64_t row = 0, start = offsets[0]; row < count; start = ends[row++]) {
        int64_t kept = 0;
        RowSet set = empty_set(new_ids + start, offsets[row + 1] - offsets[row], seen, seed);
        for (int64_t ket = offsets[row]; ket < offsets[row + 1]; ket++) {
            int32_t id = map ? map[ids[ket]] : ids[ket];
            if (id < 0) continue;
            double value = values ? values[ket] : 1;
            int64_t at = start + place_in(&set, id, kept);
            if (at < start + kept) {
                new_values[at] = net(new_values[at], value, tolerance);
                is_weighted = true;
            } else {
                new_ids[at] = id;
                new_values[at] = value;
                kept++;
            }
        }
        ends[row] = start + kept;
    }
    return is_weighted;
}

static inline int32_t key_of(const int32_t *keys, int32_t id) { return keys ? keys[id] : id; }

void sdb_count_keys(const int32_t *ids, int64_t count, const int32_t *keys, int64_t *counts) {
    for (int64_t i = 0; i < count; i++) counts[key_of(keys, ids[i])]++;
}

void sdb_invert_rows(const int64_t *offsets, const int32_t *ids, const double *values,
                     const int32_t *names, int64_t count, const int32_t *keys, int64_t *cursors,
                     int32_t *new_ids, double *new_values) {
    int64_t end = offsets[count];
    for (int64_t row = 0; row < count; row++)
        for (int64_t ket = offsets[row]; ket < offsets[row + 1]; ket++) {
            /* Each of these look-ups needs the one before. */
            if (ket + 3 * AHEAD < end) {
                if (keys) __builtin_prefetch(keys + ids[ket + 3 * AHEAD]);
                __builtin_prefetch(cursors + key_of(keys, ids[ket + 2 * AHEAD]));
                int64_t coming = cursors[key_of(keys, ids[ket + AHEAD])];
                __builtin_prefetch(new_ids + coming, 1);
                if (new_values) __builtin_prefetch(new_values + coming, 1);
            }
            int64_t at = cursors[key_of(keys, ids[ket])]++;
            new_ids[at] = names[row];
            if (new_values) new_values[at] = values ? values[ket] : 1;
        }
}
