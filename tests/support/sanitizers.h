#ifndef GJC_TESTS_SANITIZERS_H
#define GJC_TESTS_SANITIZERS_H

/* Whether a sanitizer has replaced the allocator and enlarged the frames. */
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
#define IS_SANITIZED 1
#elif defined(__has_feature)
#define IS_SANITIZED \
    (__has_feature(address_sanitizer) || __has_feature(thread_sanitizer) || __has_feature(memory_sanitizer))
#else
#define IS_SANITIZED 0
#endif

#endif
