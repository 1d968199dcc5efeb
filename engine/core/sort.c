#include "core/sort.h"

#include <string.h>

enum {
    INSERTION_LIMIT = 48, /* items; fewer are sorted quicker than a histogram is cleared */
    LOCAL_LIMIT = 2048,   /* items; fewer are not worth the parallel sort's wide digits */
    LOCAL_BITS = 8,
    LOCAL_BINS = 1 << LOCAL_BITS,
    DIGIT_BITS = 11, /* three passes cover a key */
    BINS = 1 << DIGIT_BITS,
    MIN_CHUNK = 4096, /* items; a chunk must outweigh its histogram */
    MAX_CHUNKS = 256,
    SCAN_BINS = 64,        /* bins that one job of the scan takes */
    SERIAL_SCAN_CHUNKS = 8 /* so few histograms are scanned quicker than a loop is started */
};

static void insertion_sort(scree_sort_item *items, size_t count)
{
    for (size_t i = 1; i < count; i++) {
        scree_sort_item item = items[i];
        size_t place = i;
        for (; place > 0 && items[place - 1].key > item.key; place--) {
            items[place] = items[place - 1];
        }
        items[place] = item;
    }
}

/* Turns counts into starting places. */
static void exclusive_sum(uint32_t *counts, size_t count)
{
    uint32_t sum = 0;
    for (size_t i = 0; i < count; i++) {
        uint32_t here = counts[i];
        counts[i] = sum;
        sum += here;
    }
}

void scree_sort_here(scree_sort_item *items, scree_sort_item *spare, size_t count)
{
    if (count <= INSERTION_LIMIT) {
        insertion_sort(items, count);
        return;
    }
    uint32_t differing = 0;
    bool is_sorted = true;
    for (size_t i = 1; i < count; i++) {
        differing |= items[i].key ^ items[0].key;
        is_sorted &= items[i - 1].key <= items[i].key;
    }
    if (is_sorted) {
        return;
    }
    scree_sort_item *from = items;
    scree_sort_item *to = spare;
    for (unsigned shift = 0; shift < 32; shift += LOCAL_BITS) {
        if ((differing >> shift) % LOCAL_BINS == 0) {
            continue;
        }
        uint32_t places[LOCAL_BINS] = {0};
        for (size_t i = 0; i < count; i++) {
            places[(from[i].key >> shift) % LOCAL_BINS]++;
        }
        exclusive_sum(places, LOCAL_BINS);
        for (size_t i = 0; i < count; i++) {
            to[places[(from[i].key >> shift) % LOCAL_BINS]++] = from[i];
        }
        scree_sort_item *filled = to;
        to = from;
        from = filled;
    }
    if (from != items) {
        memcpy(items, from, count * sizeof *items);
    }
}

typedef struct pass {
    scree_sort_item *from, *to;
    size_t chunk_size, chunk_count;
    uint32_t *histograms; /* BINS for each chunk */
    uint32_t *bin_starts;
    unsigned shift;
} pass;

static size_t chunk_size_for(size_t count)
{
    return size_max(MIN_CHUNK, divide_up(count, MAX_CHUNKS));
}

size_t scree_sort_counter_count(size_t count)
{
    return count <= LOCAL_LIMIT ? 0 : (divide_up(count, chunk_size_for(count)) + 1) * BINS;
}

static void count_digits(void *context, scree_range range)
{
    const pass *digit = context;
    uint32_t *restrict histogram = digit->histograms + range.first / digit->chunk_size * BINS;
    const scree_sort_item *from = digit->from;
    unsigned shift = digit->shift;
    memset(histogram, 0, BINS * sizeof *histogram);
    /* Neighbours mostly share a digit. Two streams halve the chain of waits on one counter. */
    uint32_t half = (range.end - range.first) / 2;
    for (uint32_t i = range.first; i < range.first + half; i++) {
        histogram[(from[i].key >> shift) % BINS]++;
        histogram[(from[i + half].key >> shift) % BINS]++;
    }
    if ((range.end - range.first) % 2) {
        histogram[(from[range.end - 1].key >> shift) % BINS]++;
    }
}

/* Leaves each chunk's place within each bin, and each bin's total in bin_starts. */
static void scan_chunks(void *context, scree_range bins)
{
    const pass *digit = context;
    for (uint32_t first = bins.first; first < bins.end; first += SCAN_BINS) {
        uint32_t sums[SCAN_BINS] = {0};
        for (size_t chunk = 0; chunk < digit->chunk_count; chunk++) {
            uint32_t *counts = digit->histograms + chunk * BINS + first;
            for (size_t bin = 0; bin < SCAN_BINS; bin++) {
                uint32_t here = counts[bin];
                counts[bin] = sums[bin];
                sums[bin] += here;
            }
        }
        memcpy(digit->bin_starts + first, sums, sizeof sums);
    }
}

static void scatter(void *context, scree_range range)
{
    const pass *digit = context;
    const uint32_t *within = digit->histograms + range.first / digit->chunk_size * BINS;
    uint32_t places[BINS];
    for (size_t bin = 0; bin < BINS; bin++) {
        places[bin] = digit->bin_starts[bin] + within[bin];
    }
    const scree_sort_item *from = digit->from;
    scree_sort_item *to = digit->to;
    unsigned shift = digit->shift;
    for (uint32_t i = range.first; i < range.end; i++) {
        scree_sort_item item = from[i];
        to[places[(item.key >> shift) % BINS]++] = item;
    }
}

scree_sort_item *scree_sort(scree_team *team, scree_sort_item *items, scree_sort_item *spare,
                            size_t count, uint32_t *counters)
{
    if (count <= LOCAL_LIMIT) {
        scree_sort_here(items, spare, count);
        return items;
    }
    pass digit = {.from = items, .to = spare, .chunk_size = chunk_size_for(count)};
    digit.chunk_count = divide_up(count, digit.chunk_size);
    digit.bin_starts = counters;
    digit.histograms = counters + BINS;
    size_t scan_size = digit.chunk_count <= SERIAL_SCAN_CHUNKS ? BINS : SCAN_BINS;
    for (; digit.shift < 32; digit.shift += DIGIT_BITS) {
        scree_parallel_ranges(team, count, digit.chunk_size, count_digits, &digit);
        scree_parallel_ranges(team, BINS, scan_size, scan_chunks, &digit);
        exclusive_sum(digit.bin_starts, BINS);
        scree_parallel_ranges(team, count, digit.chunk_size, scatter, &digit);
        scree_sort_item *filled = digit.to;
        digit.to = digit.from;
        digit.from = filled;
    }
    return digit.from;
}
