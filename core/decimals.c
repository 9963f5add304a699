/* Reading decimal numbers, correctly rounded and in any locale. */

#include <math.h>
#include <stdlib.h>

#include "shared.h"

#define MOST_DIGITS 100
/* So many digits fit a double exactly, and so do the powers of ten below. */
#define EXACT_DIGITS 15

static const double POWERS[] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                1e8,  1e9,  1e10, 1e11, 1e12, 1e13, 1e14, 1e15,
                                1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};

static double scaled(char *digits, int count, int exponent) {
    if (count > EXACT_DIGITS || abs(exponent) > 22) {
        /* With no decimal point in it, strtod reads it alike in every locale. */
        char *at = digits + count;
        *at++ = 'e';
        *at++ = exponent < 0 ? '-' : '+';
        for (int unit = 1000; unit; unit /= 10) *at++ = (char)('0' + abs(exponent) / unit % 10);
        *at = '\0';
        return strtod(digits, NULL);
    }
    int64_t whole = 0;
    for (int i = 0; i < count; i++) whole = whole * 10 + digits[i] - '0';
    return exponent < 0 ? (double)whole / POWERS[-exponent] : (double)whole * POWERS[exponent];
}

const uint8_t *read_decimal(const uint8_t *at, const uint8_t *end, double *number) {
    char digits[MOST_DIGITS + 8];
    int count = 0, exponent = 0;
    bool is_negative = at < end && *at == '-', is_past_point = false;
    for (at += is_negative; at < end; at++) {
        if (is_digit(*at)) {
            if (count == MOST_DIGITS) return NULL;
            digits[count++] = (char)*at;
            exponent -= is_past_point;
        } else if (*at == '.' && count && !is_past_point) {
            is_past_point = true;
        } else {
            break;
        }
    }
    if (!count) return NULL;
    if (at < end && (*at == 'e' || *at == 'E')) {
        int sign = 1, power = 0, places = 0;
        if (++at < end && (*at == '-' || *at == '+')) sign = *at++ == '-' ? -1 : 1;
        for (; at < end && is_digit(*at) && places < 3; at++, places++)
            power = power * 10 + *at - '0';
        if (!places) return NULL;
        exponent += sign * power;
    }
    double size = scaled(digits, count, exponent);
    *number = is_negative ? -size : size;
    return at;
}

void sdb_read_decimals(const uint8_t *text, const int64_t *starts, const int64_t *lengths,
                       int64_t count, double *numbers) {
    for (int64_t i = 0; i < count; i++) {
        const uint8_t *end = text + starts[i] + lengths[i];
        if (read_decimal(text + starts[i], end, numbers + i) != end || isinf(numbers[i]))
            numbers[i] = NAN;
    }
}
