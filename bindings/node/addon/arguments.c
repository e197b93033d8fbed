/* Checking JavaScript's arguments, and copying them for C. */
#include "call.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define SAFE_INTEGER_MAX 9007199254740991.0

static bool throw_type_error(napi_env env, const parameter *wanted, const char *rule)
{
    char message[160];
    snprintf(message, sizeof message, "%s must %s", wanted->name, rule);
    napi_throw_type_error(env, NULL, message);
    return false;
}

/* NULL is passed as the addon's `none`, so that a user's null or undefined is never taken for it. */
static bool is_none(napi_env env, napi_value value)
{
    napi_valuetype kind = napi_undefined;
    napi_typeof(env, value, &kind);
    return kind == napi_external;
}

static bool read_integer(napi_env env, const parameter *wanted, napi_value value, double least, double most,
                         slot *into)
{
    double number = 0;
    if (napi_get_value_double(env, value, &number) != napi_ok)
        return throw_type_error(env, wanted, "be a number");
    if (number >= least && number <= most && (double)(int64_t)number == number) {
        into->number = (int64_t)number;
        return true;
    }
    char message[160];
    snprintf(message, sizeof message, "%s must be a whole number from %.0f to %.0f", wanted->name, least,
             most);
    napi_throw_range_error(env, NULL, message);
    return false;
}

/* The conversion to UTF-8 turns a lone surrogate into U+FFFD, which would give two names one meaning. */
static bool check_surrogates(napi_env env, call *self, const parameter *wanted, napi_value value)
{
    size_t count = 0;
    napi_get_value_string_utf16(env, value, NULL, 0, &count);
    char16_t *units = calloc(count + 1, sizeof *units);
    if (!units)
        return call_out_of_memory(self);
    napi_get_value_string_utf16(env, value, units, count + 1, &count);
    bool is_paired = true;
    bool follows_high = false;
    for (size_t i = 0; i <= count && is_paired; i++) {
        is_paired = follows_high == ((units[i] & 0xFC00) == 0xDC00);
        follows_high = (units[i] & 0xFC00) == 0xD800;
    }
    free(units);
    return is_paired || throw_type_error(env, wanted, "not contain a lone surrogate");
}

static bool has_replacement_character(const char *text, size_t length)
{
    for (const char *at = text; (at = memchr(at, '\xEF', length - (size_t)(at - text))); at++)
        if (strncmp(at, "\xEF\xBF\xBD", 3) == 0)
            return true;
    return false;
}

static bool view_bytes(napi_env env, napi_value value, void **bytes, size_t *length)
{
    bool is_array = false;
    napi_typedarray_type element = napi_int8_array;
    return napi_is_typedarray(env, value, &is_array) == napi_ok && is_array &&
           napi_get_typedarray_info(env, value, &element, length, bytes, NULL, NULL) == napi_ok &&
           element == napi_uint8_array;
}

/* Bytes are copied too: JavaScript may detach them, or its thread may end, while the call runs. */
static bool read_bytes(napi_env env, call *self, const parameter *wanted, napi_value value, void **into)
{
    void *bytes = NULL;
    size_t length = 0;
    const bool is_string = napi_get_value_string_utf8(env, value, NULL, 0, &length) == napi_ok;
    if (!is_string && !view_bytes(env, value, &bytes, &length))
        return throw_type_error(env, wanted, "be a string or a Uint8Array");
    char *copy = *into = malloc(length + 1);
    if (!copy)
        return call_out_of_memory(self);
    if (is_string)
        napi_get_value_string_utf8(env, value, copy, length + 1, &length);
    else if (length > 0)
        memcpy(copy, bytes, length);
    copy[length] = '\0';
    self->length = length;
    return !is_string || !has_replacement_character(copy, length) ||
           check_surrogates(env, self, wanted, value);
}

static bool read_text(napi_env env, call *self, const parameter *wanted, napi_value value, void **into)
{
    return read_bytes(env, self, wanted, value, into) &&
           (strlen(*into) == self->length || throw_type_error(env, wanted, "not contain a NUL"));
}

static bool read_handle(napi_env env, call *self, const parameter *wanted, napi_value value, void **into)
{
    handle_id id = 0;
    if (napi_get_value_int64(env, value, &id) != napi_ok)
        return throw_type_error(env, wanted, "be a handle");
    const handle *entry = handles_find(self->table, id);
    if (!entry)
        return call_refuse(self, GJC_ERR_STATE, "the object is closed");
    if (entry->type != wanted->type || (wanted->kind == IN_FREED && entry->lender))
        return throw_type_error(env, wanted, "be a handle of the right type");
    handle_id *used = realloc(self->used, (self->used_count + 1) * sizeof *used);
    if (!used)
        return call_out_of_memory(self);
    self->used = used;
    if (!handles_use(self->table, id, wanted->kind != IN_SHARED))
        return call_refuse(self, GJC_ERR_STATE, "another call is using the object");
    *into = entry->object;
    if (wanted->kind == IN_FREED) {
        handles_end_use(self->table, id);
        handles_remove(self->table, id);
    } else {
        used[self->used_count++] = id;
    }
    return true;
}

static bool read_array(napi_env env, call *self, const parameter *wanted, napi_value value, slot *into)
{
    uint32_t count = 0;
    bool is_array = false;
    if (napi_is_array(env, value, &is_array) != napi_ok || !is_array ||
        napi_get_array_length(env, value, &count) != napi_ok)
        return throw_type_error(env, wanted, "be an array");
    if (wanted > self->function->parameters && wanted[-1].kind == wanted->kind && count != self->length)
        return throw_type_error(env, wanted, "be as long as the array before it");
    void **items = into->pointer = calloc((size_t)count + 1, sizeof *items);
    if (!items)
        return call_out_of_memory(self);
    for (uint32_t i = 0; i < count; i++) {
        napi_value item = NULL;
        if (napi_get_element(env, value, i, &item) != napi_ok ||
            !(wanted->kind == IN_TEXTS ? read_text : read_handle)(env, self, wanted, item, &items[i]))
            return false;
    }
    self->length = count;
    return true;
}

static bool read_argument(napi_env env, call *self, const parameter *wanted, napi_value value, slot *into)
{
    if (wanted->kind > IN_SIZE && is_none(env, value)) {
        self->length = 0;
        return true;
    }
    switch (wanted->kind) {
    case IN_INT32:
        return read_integer(env, wanted, value, INT32_MIN, INT32_MAX, into);
    case IN_UINT32:
        return read_integer(env, wanted, value, 0, UINT32_MAX, into);
    case IN_INT64:
        return read_integer(env, wanted, value, -SAFE_INTEGER_MAX, SAFE_INTEGER_MAX, into);
    case IN_SIZE:
        return read_integer(env, wanted, value, 0, SIZE_MAX > UINT32_MAX ? SAFE_INTEGER_MAX : UINT32_MAX,
                            into);
    case IN_TEXT:
        return read_text(env, self, wanted, value, &into->pointer);
    case IN_BYTES:
        return read_bytes(env, self, wanted, value, &into->pointer);
    case IN_TEXTS:
    case IN_HANDLES:
        return read_array(env, self, wanted, value, into);
    default:
        return read_handle(env, self, wanted, value, &into->pointer);
    }
}

bool call_read_arguments(napi_env env, call *self, const napi_value *arguments)
{
    for (size_t i = 0; i < self->function->count; i++) {
        const parameter *wanted = &self->function->parameters[i];
        if (wanted->kind == IN_LENGTH)
            self->slots[i].number = (int64_t)self->length;
        else if (wanted->kind < IN_LENGTH && !read_argument(env, self, wanted, *arguments++, &self->slots[i]))
            return false;
    }
    return true;
}
