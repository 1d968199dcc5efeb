/* An allocator that keeps accounts, checks how it is used, and fails when told to. */
#ifndef SCREE_TESTS_FAULTS_PAIR_SET_H
#define SCREE_TESTS_FAULTS_PAIR_SET_H

#include <stdatomic.h>
#include <string.h>

#include <scree/world.h>

#include "support/test.h"

typedef struct ledger {
    size_t requests, refusals;
    size_t held, peak;                     /* bytes */
    size_t first_refused, refused_in_turn; /* requests are numbered from 0 */
    atomic_bool in_use;
    atomic_bool misused; /* by two threads at once, or with a wrong size */
} ledger;

/* A block's size is kept this far before it, which is also the most alignment on offer. */
enum { LEDGER_HEADER = 64 };

/* New memory is filled with NaNs, so that no result can rely on what it holds. */
static inline void *ledger_allocate(size_t size, size_t alignment, void *context)
{
    ledger *book = context;
    if (atomic_exchange(&book->in_use, true) || LEDGER_HEADER % alignment != 0)
        book->misused = true;
    size_t number = book->requests++;
    void *start = NULL;
    if (number >= book->first_refused && number - book->first_refused < book->refused_in_turn) {
        book->refusals++;
    } else if (posix_memalign(&start, LEDGER_HEADER, LEDGER_HEADER + size) == 0) {
        memcpy(start, &size, sizeof size);
        start = memset((char *)start + LEDGER_HEADER, 0xff, size);
        book->held += size;
        book->peak = book->held > book->peak ? book->held : book->peak;
    }
    book->in_use = false;
    return start;
}

static inline void ledger_release(void *memory, size_t size, void *context)
{
    ledger *book = context;
    char *start = (char *)memory - LEDGER_HEADER;
    if (atomic_exchange(&book->in_use, true) || memcmp(start, &size, sizeof size) != 0)
        book->misused = true;
    book->held -= size;
    free(start);
    book->in_use = false;
}

static inline scree_runtime ledger_runtime(ledger *book, int threads)
{
    return (scree_runtime){.threads = threads,
                           .allocate = ledger_allocate,
                           .release = ledger_release,
                           .context = book};
}

#define assert_balanced(book) (assert_that((book).held == 0), assert_that(!(book).misused))

#endif
