/* Comparing a typed name with a great many labels.
 *
 * Each n-gram of a name sets a bit of its *signature*. A bit that only one of two names has stands
 * for at least one n-gram that the other lacks, so counting such bits bounds their score. */

#include "shared.h"

#define LONGEST_GRAM 3
#define CODE_BITS 21
#define FINE_WORDS 4
#define LETTER_GROUPS 32

static inline int bits_in(uint64_t word) { return __builtin_popcountll(word); }

/* The code point that starts here, in well-formed UTF-8. */
static inline uint32_t next_code_point(const uint8_t **at) {
    uint32_t code = *(*at)++;
    if (code < 0x80) return code;
    int more = code < 0xE0 ? 1 : code < 0xF0 ? 2 : 3;
    for (code &= 0x3Fu >> more; more; more--) code = code << 6 | (*(*at)++ & 0x3Fu);
    return code;
}

void sdb_mark_code_points(const uint8_t *text, int64_t size, uint8_t *marks) {
    for (const uint8_t *at = text, *end = text + size; at < end;) {
        if (end - at >= 8 && !(word_at(at) & in_each_byte(0x80)))
            at += 8;
        else
            marks[next_code_point(&at)] = true;
    }
}

/* Where a label's name starts, as in `name_of`: after a category of one word, if there is more. */
static inline const uint8_t *past_category(const uint8_t *start, const uint8_t *end) {
    const uint8_t *space = start;
    while (space < end && *space != ' ') space++;
    return space > start && end - space > 1 && space[-1] == ':' ? space + 1 : start;
}

/* Gives a label's folded letters, and their number. */
static inline const uint32_t *read_name(const Names *names, int64_t id, int64_t *length) {
    static const uint32_t TEXT[] = {'t', 'e', 'x', 't', ':', ' '};
    const uint8_t *at = names->text + names->offsets[id];
    const uint8_t *end = names->text + names->offsets[id + 1];
    const int32_t *starts = names->fold_starts;
    uint32_t *letters = names->letters, *next = letters, previous = ' ';
    bool is_padded = names->is_padded;
    if (names->drops_category) at = past_category(at, end);
    if (is_padded) *next++ = ' ';
    while (at < end) {
        uint32_t code = next_code_point(&at);
        for (int32_t i = starts[code], stop = starts[code + 1]; i < stop; i++) {
            uint32_t letter = *next = names->folded[i];
            next += !(is_padded & (letter == ' ') & (previous == ' '));
            previous = letter;
        }
    }
    if (is_padded && previous != ' ') *next++ = ' ';
    if (!is_padded && next - letters >= 6 && !memcmp(letters, TEXT, sizeof TEXT)) letters += 6;
    *length = next - letters;
    return letters;
}

static inline int64_t gram_total(int64_t length) {
    return length < LONGEST_GRAM ? length * (length + 1) / 2 : LONGEST_GRAM * (length - 1);
}

/* A number for the n-gram that has one more letter in front, which no other has. */
static inline uint64_t longer(uint64_t gram, uint32_t letter) {
    return gram << CODE_BITS | (letter + 1);
}

typedef struct {
    uint64_t coarse, fine[FINE_WORDS];
} Signature;

/* With `by_word`, no n-gram reaches across a space. */
static inline Signature signature_of(const uint32_t *letters, int64_t length, bool by_word) {
    Signature signature = {0};
    for (int64_t last = 0; last < length; last++) {
        uint64_t gram = 0;
        for (int64_t size = 1; size <= LONGEST_GRAM && size <= last + 1; size++) {
            if (by_word && size == LONGEST_GRAM && letters[last - 1] == ' ') break;
            gram = longer(gram, letters[last + 1 - size]);
            uint64_t hash = gram * UINT64_C(0x9E3779B97F4A7C15);
            hash = (hash ^ hash >> 32) * UINT64_C(0x9E3779B97F4A7C15);
            signature.fine[hash >> 62] |= UINT64_C(1) << (hash >> 56 & 63);
            /* Single letters are too common to tell names apart in so few bits. */
            signature.coarse |= (uint64_t)(size > 1) << (hash >> 50 & 63);
        }
    }
    return signature;
}

void sdb_sign_names(const Names *names, const int32_t *ids, int64_t count, Signatures *signatures) {
    for (int64_t i = 0, length; i < count; i++) {
        int64_t id = ids[i];
        const uint32_t *letters = read_name(names, id, &length);
        Signature signature = signature_of(letters, length, false);
        signatures->coarse[id] = signature.coarse;
        memcpy(signatures->fine + id * FINE_WORDS, signature.fine, sizeof signature.fine);
        signatures->totals[id] = (uint32_t)smaller(gram_total(length), UINT32_MAX);
    }
}

int64_t sdb_shortlist(const Signatures *signatures, const uint8_t *is_candidate, int64_t first,
                      int64_t end, const uint32_t *query, int64_t length, int32_t is_part,
                      double above, double up_to, int32_t *found) {
    const Signature wanted = signature_of(query, length, is_part);
    const uint64_t *coarse = signatures->coarse;
    const uint32_t *totals = signatures->totals;
    double total = (double)gram_total(length);
    int64_t count = 0, most_missing = (int64_t)(up_to * total + 1e-6);
    /* For each of a name's n-grams, in 65,536ths. */
    int64_t most_added = (int64_t)((is_part ? 1 : up_to) * 0x10000) + 1;
    for (int64_t id = first; id < end; id++) {
        int missing = bits_in(wanted.coarse & ~coarse[id]);
        int64_t added = bits_in(coarse[id] & ~wanted.coarse);
        /* One branch, which is nearly always taken. */
        if (((most_missing - missing) | (most_added * totals[id] - (added << 16))) < 0) continue;
        if (!is_candidate[id]) continue;
        int lacks = 0, extra = 0, shared = 0;
        for (int word = 0; word < FINE_WORDS; word++) {
            uint64_t own = signatures->fine[id * FINE_WORDS + word];
            lacks += bits_in(wanted.fine[word] & ~own);
            extra += bits_in(own & ~wanted.fine[word]);
            shared += bits_in(own & wanted.fine[word]);
        }
        if (!shared) continue;
        double shortfall = (lacks > missing ? lacks : missing) / total;
        double own = is_part ? 0 : (double)(extra > added ? extra : added) / (double)totals[id];
        shortfall = own > shortfall ? own : shortfall;
        if (shortfall > above && shortfall <= up_to) found[count++] = (int32_t)id;
    }
    return count;
}

/* The query's n-grams in a hash table, with their counts in it and in the name being scored. */
typedef struct {
    uint64_t gram, in_query, in_name;
} Gram;

static inline Gram *slot_of(Gram *table, int bits, uint64_t seed, uint64_t gram) {
    uint64_t slot = gram * seed >> (64 - bits), mask = (UINT64_C(1) << bits) - 1;
    while (table[slot].gram && table[slot].gram != gram) slot = (slot + 1) & mask;
    return table + slot;
}

void sdb_score_names(const Names *names, const int32_t *ids, int64_t count, const uint32_t *query,
                     int64_t length, uint64_t *grams, uint64_t seed, double *scores) {
    Gram *table = (Gram *)grams;
    uint64_t total = (uint64_t)gram_total(length);
    int bits = table_bits((int64_t)total);
    memset(table, 0, sizeof *table << bits);
    for (int64_t last = 0; last < length; last++) {
        uint64_t gram = 0;
        for (int64_t size = 1; size <= LONGEST_GRAM && size <= last + 1; size++) {
            Gram *slot = slot_of(table, bits, seed, gram = longer(gram, query[last + 1 - size]));
            slot->gram = gram, slot->in_query++;
        }
    }
    for (int64_t i = 0, own_length; i < count; i++) {
        const uint32_t *letters = read_name(names, ids[i], &own_length);
        /* The sum of the smaller shares, times both totals, so that it is a whole number. */
        uint64_t own_total = (uint64_t)gram_total(own_length), shared = 0;
        /* The name's number is above each count, which saves clearing them. */
        uint64_t none = (uint64_t)(i + 1) << 32;
        for (int64_t last = 0; last < own_length; last++) {
            uint64_t gram = 0;
            for (int64_t size = 1; size <= LONGEST_GRAM && size <= last + 1; size++) {
                Gram *slot =
                    slot_of(table, bits, seed, gram = longer(gram, letters[last + 1 - size]));
                if (!slot->gram) break;
                if (slot->in_name < none) slot->in_name = none;
                uint64_t room = slot->in_query * own_total, used = (slot->in_name++ - none) * total;
                if (used < room) shared += room - used < total ? room - used : total;
            }
        }
        scores[i] = own_total ? (double)shared / (double)(total * own_total) : 0;
    }
}

static bool contains(const uint32_t *letters, int64_t length, const uint32_t *part, int64_t size) {
    for (int64_t at = 0; at + size <= length; at++)
        if (((letters[at] == part[0]) & (letters[at + 1] == part[1])) &&
            !memcmp(letters + at, part, (size_t)size * sizeof *part))
            return true;
    return false;
}

void sdb_names_with_words(const Names *names, const int32_t *ids, int64_t count,
                          const uint32_t *query, int64_t length, int64_t *lengths) {
    for (int64_t i = 0; i < count; i++) {
        const uint32_t *letters = read_name(names, ids[i], lengths + i);
        for (int64_t start = 0, end = 1; end < length && lengths[i]; end++) {
            if (query[end] != ' ') continue;
            if (!contains(letters, lengths[i], query + start, end + 1 - start)) lengths[i] = 0;
            start = end;
        }
    }
}

/* Count the letters in groups. Gives a hash of the digits, which no typo changes. */
static inline uint64_t tally(const uint32_t *letters, int64_t length, int32_t step,
                             int32_t *groups) {
    uint64_t digits = 0;
    for (int64_t at = 0; at < length; at++) {
        if (letters[at] >= '0' && letters[at] <= '9') digits = digits * 31 + letters[at];
        groups[letters[at] % LETTER_GROUPS] += letters[at] == ' ' ? 0 : step;
    }
    return digits;
}

void sdb_names_within(const Names *names, const int32_t *ids, int64_t count, const uint32_t *query,
                      int64_t length, int64_t typos, uint8_t *is_close) {
    int32_t wanted[LETTER_GROUPS] = {0}, groups[LETTER_GROUPS];
    uint64_t digits = tally(query, length, -1, wanted);
    for (int64_t i = 0, own_length; i < count; i++) {
        const uint32_t *letters = read_name(names, ids[i], &own_length);
        is_close[i] = false;
        if (own_length > length + typos || own_length < length - typos) continue;
        memcpy(groups, wanted, sizeof groups);
        if (tally(letters, own_length, 1, groups) != digits) continue;
        int64_t surplus = 0, lack = 0;
        for (int group = 0; group < LETTER_GROUPS; group++) {
            surplus += groups[group] > 0 ? groups[group] : 0;
            lack -= groups[group] < 0 ? groups[group] : 0;
        }
        is_close[i] = surplus <= typos && lack <= typos;
    }
}

static bool starts_with(const uint8_t *at, const uint8_t *end, const uint8_t *spellings,
                        int64_t size) {
    if (end - at < size) return false;
    for (int64_t start = 0, width; start < size; start += width) {
        const uint8_t *letter = spellings + start;
        bool is_spelt = false;
        width = *letter < 0x80 ? 1 : *letter < 0xE0 ? 2 : *letter < 0xF0 ? 3 : 4;
        for (int way = 0; way < 4; way++, letter += size)
            is_spelt |=
                at[start] == *letter && (width == 1 || !memcmp(at + start, letter, (size_t)width));
        if (!is_spelt) return false;
    }
    return true;
}

int64_t sdb_names_starting(const uint8_t *text, const int64_t *offsets, const uint8_t *is_candidate,
                           int64_t first, int64_t end, const uint8_t *spellings, int64_t size,
                           int32_t *found) {
    int64_t count = 0;
    for (int64_t id = first; id < end; id++) {
        const uint8_t *start = text + offsets[id], *stop = text + offsets[id + 1];
        if (is_candidate[id] && (starts_with(start, stop, spellings, size) ||
                                 starts_with(past_category(start, stop), stop, spellings, size)))
            found[count++] = (int32_t)id;
    }
    return count;
}
