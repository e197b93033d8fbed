/* A description of libgjc's functions, by which the addon calls any of them. table.c is generated. */
#ifndef GJC_NODE_TABLE_H
#define GJC_NODE_TABLE_H

#include <gjc/gjc.h>

#define SLOTS_MAX 16

/* One argument or result. */
typedef union slot {
    int64_t number;
    void *pointer;
    const void *lent;
} slot;

enum kind {
    IN_INT32,
    IN_UINT32,
    IN_INT64,
    IN_SIZE,
    IN_TEXT,    /* ends with NUL, and has none inside */
    IN_BYTES,   /* IN_LENGTH follows */
    IN_TEXTS,   /* an array that ends with NULL */
    IN_SHARED,  /* a handle that the call only reads */
    IN_HANDLE,  /* a handle that the call needs for itself */
    IN_HANDLES, /* an array of those */
    IN_FREED,   /* the handle that the call frees */
    IN_LENGTH,  /* of the bytes or arrays before it; JavaScript does not pass it */
    OUT_NUMBER,
    OUT_TEXT,
    OUT_LENT_TEXT,
    OUT_BYTES, /* OUT_LENGTH follows, or else they end with NUL */
    OUT_LENT_BYTES,
    OUT_LENGTH,
    OUT_HANDLE,
    OUT_LENT_HANDLE, /* lent by the call's first handle */
    OUT_JSON,        /* an object that is converted to JSON and freed */
    OUT_LENT_JSON,
};

typedef struct parameter {
    const char *name;
    uint8_t kind;
    uint8_t type; /* an index into `types`, for handles and JSON */
} parameter;

typedef struct function {
    gjc_status (*invoke)(slot *slots, gjc_error **error);
    size_t count;
    const parameter *parameters; /* one for each slot; a returned value is the first */
} function;

typedef struct type {
    void (*free)(void *object);
    gjc_status (*to_json)(const void *object, char **json, gjc_error **error);
} type;

extern const function functions[];
extern const size_t function_count;
extern const type types[];
extern const uint8_t cancel_type;
extern const uint8_t lock_type;

/* A hash of the table, which tells whether the JavaScript was generated with it. */
extern const char table_hash[];

#endif
