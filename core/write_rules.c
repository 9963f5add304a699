/* Writing rows as the lines of a .sw file. */

#include "shared.h"

/* A copy of this fixed size takes one or two instructions, and most labels fit in it. */
#define WIDE 32
/* The labels of kets so far ahead are fetched early. */
#define AHEAD 16

static inline uint8_t *put(uint8_t *at, const void *text, int64_t length) {
    memcpy(at, text, (size_t)length);
    return at + length;
}

static inline uint8_t *put_label(uint8_t *at, const Lines *lines, int32_t id) {
    int64_t start = lines->label_starts[id], length = lines->label_ends[id] - start;
    bool fits = length <= WIDE && start + WIDE <= lines->label_text_size;
    if (!fits) return put(at, lines->label_text + start, length);
    memcpy(at, lines->label_text + start, WIDE);
    return at + length;
}

int64_t sdb_room_for_rules(const Lines *lines) {
    int64_t room = WIDE;
    for (int64_t line = 0; line < lines->count; line++) {
        int32_t id = lines->subjects[line];
        room += lines->head_lengths[line] + lines->label_ends[id] - lines->label_starts[id];
        room += (int64_t)strlen("> => \n");
    }
    for (int64_t ket = lines->offsets[0]; ket < lines->offsets[lines->count]; ket++) {
        int32_t id = lines->ids[ket];
        room += lines->label_ends[id] - lines->label_starts[id] + (int64_t)strlen(" + |>");
    }
    return room;
}

int64_t sdb_write_rules(const Lines *given, uint8_t *text) {
    /* A copy, which the compiler knows that no write to the text can change. */
    const Lines lines = *given;
    uint8_t *at = text;
    int64_t number = 0, last = lines.offsets[lines.count];
    for (int64_t line = 0; line < lines.count; line++) {
        int64_t first = lines.offsets[line], end = lines.offsets[line + 1];
        at = put(at, lines.head_text + lines.head_starts[line], lines.head_lengths[line]);
        if (first == end) continue;
        at = put(put_label(at, &lines, lines.subjects[line]), "> => ", 5);
        for (int64_t ket = first; ket < end; ket++) {
            if (ket + AHEAD < last)
                __builtin_prefetch(lines.label_text + lines.label_starts[lines.ids[ket + AHEAD]]);
            if (lines.values && lines.values[ket] != 1) {
                const uint8_t *digits = lines.number_text + lines.number_starts[number];
                at = put(at, digits, lines.number_lengths[number++]);
            }
            *at++ = '|';
            at = put(put_label(at, &lines, lines.ids[ket]), "> + ", 4);
        }
        /* In place of the last plus. */
        at = put(at - 3, "\n", 1);
    }
    return at - text;
}

/* Any of < > | ~ or a control character below 16. */
static inline bool is_reserved(uint8_t byte) { return (byte & 0xBD) == '<' || byte < 16; }

static bool has_reserved(const uint8_t *text, int64_t start, int64_t end) {
    uint8_t found = 0;
    for (int64_t at = start; at < end; at++) found |= is_reserved(text[at]);
    return found;
}

int64_t sdb_reserved_labels(const uint8_t *text, const int64_t *offsets, int64_t first, int64_t end,
                            int32_t *found) {
    int64_t count = 0;
    /* Most runs of labels have no such byte, which one pass over them all shows. */
    for (; first < end; first += 256) {
        int64_t stop = smaller(first + 256, end);
        bool is_suspect = has_reserved(text, offsets[first], offsets[stop]);
        for (int64_t id = first; id < stop; id++) {
            int64_t start = offsets[id], next = offsets[id + 1];
            if ((start < next && text[start] == '_') ||
                (is_suspect && has_reserved(text, start, next)))
                found[count++] = (int32_t)id;
        }
    }
    return count;
}
