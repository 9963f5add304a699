/* Numbering texts, through a hash table with linear probing.
 *
 * A slot holds a *tag*, the high 32 bits of a label's hash, above its number plus 1. The tag also
 * gives the slot's place, so the table can grow without reading a label. */

#include "shared.h"

/* So many look-ups wait for memory together. */
#define BATCH 256
/* Few labels lie so many slots past their place. */
#define NEAR 3

/* The folded multiplication of wyhash. */
static inline uint64_t mixed(uint64_t a, uint64_t b) {
    __extension__ unsigned __int128 product = (unsigned __int128)a * b;
    return (uint64_t)product ^ (uint64_t)(product >> 64);
}

/* Most labels have 8 to 32 bytes, which four words cover with no loop to mispredict. */
static inline bool is_usual(int64_t length) { return length >= 8 && length <= 32; }

/* Where one of those words starts. They overlap in a label of under 32 bytes. */
static inline int64_t word_start(int64_t word, int64_t length) {
    return smaller(8 * word, length - 8);
}

static inline uint64_t with_words(uint64_t state, const uint8_t *text, int64_t length,
                                  uint64_t seed) {
    uint64_t words[4];
    for (int64_t i = 0; i < 4; i++) words[i] = word_at(text + word_start(i, length));
    return mixed(words[2] ^ seed, words[3] ^ mixed(words[0] ^ seed, words[1] ^ state));
}

static inline uint32_t tag_of(const uint8_t *text, int64_t length, uint64_t seed) {
    uint64_t other = seed * UINT64_C(0x9E3779B97F4A7C15), state = other;
    if (length >= 8) {
        state = with_words(state, text, length, seed);
        for (int64_t at = 32; at < length; at += 32)
            state = with_words(state, text + smaller(at, length - 32), 32, seed);
    } else {
        uint64_t word = 0;
        for (int64_t at = 0; at < length; at++) word = word << 8 | text[at];
        state = mixed(word ^ seed, state);
    }
    return (uint32_t)(mixed(state ^ seed, other ^ (uint64_t)length) >> 32);
}

static inline uint64_t home(const Labels *labels, uint32_t tag) {
    return (uint64_t)tag >> (32 - labels->slot_bits);
}

static inline uint64_t wrapped(const Labels *labels, uint64_t place) {
    return place & ((UINT64_C(1) << labels->slot_bits) - 1);
}

static inline int32_t number_in(uint64_t slot) { return (int32_t)(uint32_t)slot - 1; }

static inline bool are_equal(const uint8_t *a, const uint8_t *b, int64_t length) {
    if (!is_usual(length)) return !memcmp(a, b, (size_t)length);
    uint64_t differences = 0;
    for (int64_t i = 0; i < 4; i++)
        differences |= word_at(a + word_start(i, length)) ^ word_at(b + word_start(i, length));
    return !differences;
}

static inline void copy(uint8_t *to, const uint8_t *text, int64_t length) {
    if (!is_usual(length)) {
        memcpy(to, text, (size_t)length);
        return;
    }
    for (int64_t i = 0; i < 4; i++)
        memcpy(to + word_start(i, length), text + word_start(i, length), 8);
}

static inline bool spells(const Labels *labels, int32_t id, const uint8_t *text, int64_t length) {
    int64_t start = labels->offsets[id];
    return labels->offsets[id + 1] - start == length &&
           are_equal(labels->text + start, text, length);
}

/* The text's slot, or the empty one where it belongs. */
static inline uint64_t place_of(const Labels *labels, uint32_t tag, const uint8_t *text,
                                int64_t length) {
    for (uint64_t place = home(labels, tag);; place = wrapped(labels, place + 1)) {
        uint64_t slot = labels->slots[place];
        if (!slot || (slot >> 32 == tag && spells(labels, number_in(slot), text, length)))
            return place;
    }
}

static inline void insert(Labels *labels, uint64_t slot) {
    uint64_t place = home(labels, (uint32_t)(slot >> 32));
    while (labels->slots[place]) place = wrapped(labels, place + 1);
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

/* A label with this tag in one of the first slots where it could be, or -1. */
static inline int32_t likely_number(const Labels *labels, uint32_t tag) {
    uint64_t found = 0;
    for (uint64_t step = NEAR; step--;) {
        uint64_t slot = labels->slots[wrapped(labels, home(labels, tag) + step)];
        found ^= (found ^ slot) & -(uint64_t)(slot >> 32 == tag);
    }
    return number_in(found);
}

/* Number most of the texts of a batch that are labels already, and give the others -1.
 *
 * A look-up reads a slot, then an offset, then a text. Each has a loop of its own, so that all wait
 * for memory together. None branches on whether a text is new, which cannot be foreseen. */
static inline void find_known(const Labels *labels, const uint8_t *text, const int64_t *starts,
                              const int64_t *lengths, const uint32_t *tags, int64_t count,
                              int32_t *ids) {
    int64_t likely[BATCH], found = 0;
    for (int64_t i = 0; i < count; i++) {
        __builtin_prefetch(labels->slots + home(labels, tags[i]));
        __builtin_prefetch(labels->slots + wrapped(labels, home(labels, tags[i]) + NEAR));
        __builtin_prefetch(text + starts[i]);
    }
    for (int64_t i = 0; i < count; i++) {
        ids[i] = likely_number(labels, tags[i]);
        __builtin_prefetch(labels->offsets + (ids[i] + 1));
        likely[found] = i;
        found += ids[i] >= 0;
    }
    for (int64_t n = 0; n < found; n++) {
        __builtin_prefetch(labels->text + labels->offsets[ids[likely[n]]]);
        __builtin_prefetch(labels->text + labels->offsets[ids[likely[n]] + 1]);
    }
    for (int64_t n = 0; n < found; n++) {
        int64_t i = likely[n];
        if (!spells(labels, ids[i], text + starts[i], lengths[i])) ids[i] = -1;
    }
}

/* The text's number, which may be a new one; or -1 if there is no room for its bytes. */
static inline int32_t number_of(Labels *labels, uint32_t tag, const uint8_t *text, int64_t length) {
    uint64_t *slot = labels->slots + place_of(labels, tag, text, length);
    if (!*slot) {
        int64_t used = labels->offsets[labels->count];
        if (length > labels->text_room - used) return -1;
        copy(labels->text + used, text, length);
        labels->offsets[labels->count + 1] = used + length;
        *slot = (uint64_t)tag << 32 | (uint64_t)++labels->count;
    }
    return number_in(*slot);
}

int64_t sdb_intern(Labels *labels, const uint8_t *text, const int64_t *starts,
                   const int64_t *lengths, const uint32_t *tags, int64_t count, int32_t *ids) {
    /* A copy, which the compiler knows that no write to the arrays can change. */
    Labels own = *labels;
    for (int64_t first = 0; first < count; first += BATCH) {
        int64_t size = smaller(BATCH, count - first), others[BATCH], left = 0;
        find_known(&own, text, starts + first, lengths + first, tags + first, size, ids + first);
        for (int64_t i = first; i < first + size; i++) {
            others[left] = i;
            left += ids[i] < 0;
        }
        for (int64_t n = 0; n < left; n++) {
            int64_t i = others[n];
            ids[i] = number_of(&own, tags[i], text + starts[i], lengths[i]);
            labels->count = own.count;
            if (ids[i] < 0) return i;
        }
    }
    return count;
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
