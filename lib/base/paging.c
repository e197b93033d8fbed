#include "base/paging.h"

static size_t at_most(int64_t value, size_t most)
{
    return (uint64_t)value < most ? (size_t)value : most;
}

gjc_window gjc_window_of(size_t total, int64_t offset, int64_t limit, size_t usual, size_t most)
{
    gjc_window window = {.offset = offset > 0 ? offset : 0};
    window.first = at_most(window.offset, total);
    const size_t wanted = limit == 0 ? usual : limit < 0 ? 1 : at_most(limit, most);
    const size_t left = total - window.first;
    window.count = wanted < left ? wanted : left;
    window.next_offset = window.count < left ? (int64_t)(window.first + window.count) : -1;
    return window;
}
