/* Numbering texts, through a hash table with linear probing.
 *
 * A slot holds a *tag*, the high 32 bits of a label's hash, above its number plus 1. The tag also
 * gives the slot's place, so the table can grow without reading a label. */

#include "shared.h"

/* So many look-ups wait for memory together. */
#define BATCH 64
#define AHEAD 16

/* The folded multiplication of wyhash. */
static inline uint64_t mixed(uint64_t a, uint64_t b) {
    __extension__ unsigned __int128 product = (unsigned __int128)a * b;
    return (uint64_t)product ^ (uint64_t)(product >> 64);
}

static inline uint32_t tag_of(const uint8_t *text, int64_t length, uint64_t seed) {
    uint64_t other = seed * UINT64_C(0x9E3779B97F4A7C15), state = other, a = 0, b = 0;
    if (length >= 8) {
        int64_t at = 0;
        for (; at + 16 < length; at += 16)
            state = mixed(word_at(text + at) ^ seed, word_at(text + at + 8) ^ state);
        a = word_at(text + (length >= 16 ? length - 16 : 0));
        b = word_at(text + length - 8);
    } else {
        for (int64_t at = 0; at < length; at++) a = a << 8 | text[at];
    }
    return (uint32_t)(mixed(mixed(a ^ seed, b ^ state) ^ seed, other ^ (uint64_t)length) >> 32);
}

static inline uint64_t home(const Labels *labels, uint32_t tag) {
    return (uint64_t)tag >> (32 - labels->slot_bits);
}

static inline uint64_t after(const Labels *labels, uint64_t place) {
    return (place + 1) & ((UINT64_C(1) << labels->slot_bits) - 1);
}

static inline int32_t number_in(uint64_t slot) { return (int32_t)(uint32_t)slot - 1; }

/* Most labels have 8 to 32 bytes, which four words cover with no loop to mispredict. */
static inline bool are_equal(const uint8_t *a, const uint8_t *b, int64_t length) {
    if (length < 8 || length > 32) return !memcmp(a, b, (size_t)length);
    uint64_t differences = 0;
    for (int64_t word = 0; word < 4; word++) {
        int64_t at = smaller(8 * word, length - 8);
        differences |= word_at(a + at) ^ word_at(b + at);
    }
    return !differences;
}

static inline bool spells(const Labels *labels, int32_t id, const uint8_t *text, int64_t length) {
    int64_t start = labels->offsets[id];
    return labels->offsets[id + 1] - start == length &&
           are_equal(labels->text + start, text, length);
}

/* The text's slot, or the empty one where it belongs. */
static inline uint64_t place_of(const Labels *labels, uint32_t tag, const uint8_t *text,
                                int64_t length) {
    for (uint64_t place = home(labels, tag);; place = after(labels, place)) {
        uint64_t slot = labels->slots[place];
        if (!slot || (slot >> 32 == tag && spells(labels, number_in(slot), text, length)))
            return place;
    }
}

static inline void insert(Labels *labels, uint64_t slot) {
    uint64_t place = home(labels, (uint32_t)(slot >> 32));
    while (labels->slots[place]) place = after(labels, place);
    labels->slots[place] = slot;
}

int32_t sdb_find(const Labels *labels, const char *label, int64_t length) {
    const uint8_t *text = (const uint8_t *)label;
    uint32_t tag = tag_of(text, length, labels->seed);
    return number_in(labels->slots[place_of(labels, tag, text, length)]);
}

int32_t sdb_find_by_reading(const Labels *labels, const char *label, int64_t length) {
    for (int32_t id = 0; id < labels->count; id++)
        if (spells(labels, id, (const uint8_t *)label, length)) return id;
    return -1;
}

void sdb_hash_texts(const uint8_t *text, const int64_t *starts, const int64_t *lengths,
                    int64_t count, uint64_t seed, uint32_t *tags) {
    for (int64_t i = 0; i < count; i++) tags[i] = tag_of(text + starts[i], lengths[i], seed);
}

/* A look-up reads a slot, then an offset, then a text. Each is fetched some look-ups early. */
static inline void look_ahead(const Labels *labels, const uint32_t *tags, int32_t *likely) {
    __builtin_prefetch(labels->slots + home(labels, tags[3 * AHEAD]));
    uint32_t tag = tags[2 * AHEAD];
    uint64_t place = home(labels, tag);
    uint64_t first = labels->slots[place], second = labels->slots[after(labels, place)];
    /* With no branch, since which of these holds cannot be foreseen. */
    uint64_t slot = (first & -(uint64_t)(first >> 32 == tag));
    slot |= second & -(uint64_t)(!slot & (second >> 32 == tag));
    __builtin_prefetch(labels->text + labels->offsets[*likely]);
    __builtin_prefetch(labels->text + labels->offsets[*likely + 1]);
    *likely = number_in(slot) + !slot;
    __builtin_prefetch(labels->offsets + *likely);
}

int64_t sdb_intern(Labels *labels, const uint8_t *text, const int64_t *starts,
                   const int64_t *lengths, const uint32_t *tags, int64_t count, int32_t *ids) {
    /* A copy, which the compiler knows that no write to the arrays can change. */
    Labels own = *labels;
    int32_t likely[AHEAD] = {0};
    int64_t i = 0;
    for (; i < count; i++) {
        if (i + 3 * AHEAD < count && own.count) {
            look_ahead(&own, tags + i, likely + i % AHEAD);
            __builtin_prefetch(text + starts[i + 3 * AHEAD]);
        }
        const uint8_t *label = text + starts[i];
        int64_t length = lengths[i];
        uint64_t *slot = own.slots + place_of(&own, tags[i], label, length);
        if (!*slot) {
            if (length > own.text_room - own.offsets[own.count]) break;
            memcpy(own.text + own.offsets[own.count], label, (size_t)length);
            own.offsets[own.count + 1] = own.offsets[own.count] + length;
            *slot = (uint64_t)tags[i] << 32 | (uint64_t)++own.count;
        }
        ids[i] = number_in(*slot);
    }
    labels->count = own.count;
    return i;
}

void sdb_hash_labels(Labels *labels, int64_t first, int64_t end) {
    uint32_t tags[BATCH];
    for (; first < end; first += BATCH) {
        int64_t size = smaller(BATCH, end - first);
        const int64_t *offsets = labels->offsets + first;
        for (int64_t i = 0; i < size; i++) {
            tags[i] = tag_of(labels->text + offsets[i], offsets[i + 1] - offsets[i], labels->seed);
            __builtin_prefetch(labels->slots + home(labels, tags[i]));
        }
        for (int64_t i = 0; i < size; i++)
            insert(labels, (uint64_t)tags[i] << 32 | (uint64_t)(first + i + 1));
    }
}

void sdb_move_slots(Labels *labels, const uint64_t *old, int64_t count) {
    for (int64_t i = 0; i < count; i++)
        if (old[i]) insert(labels, old[i]);
}
