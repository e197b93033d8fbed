/* Running a call, and converting and freeing what it gave. */
#include "call.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

bool call_refuse(call *self, gjc_status status, const char *message)
{
    self->status = status;
    self->refusal = message;
    return false;
}

/* Replaces an object by its JSON here, which keeps that work off the JavaScript thread. */
static void convert_to_json(call *self, const parameter *given, slot *result)
{
    char *json = NULL;
    if (self->status == GJC_OK)
        self->status = types[given->type].to_json(result->pointer, &json, &self->error);
    if (given->kind == OUT_JSON)
        types[given->type].free(result->pointer);
    result->pointer = json;
}

void call_run(call *self)
{
    self->status = self->function->invoke(self->slots, &self->error);
    for (size_t i = 0; i < self->function->count; i++) {
        const parameter *given = &self->function->parameters[i];
        if (given->kind == IN_FREED)
            self->slots[i].pointer = NULL;
        else if (given->kind >= OUT_JSON && self->slots[i].pointer)
            convert_to_json(self, given, &self->slots[i]);
    }
}

static napi_status convert_bytes(napi_env env, const call *self, size_t index, napi_value *value)
{
    const char *bytes = self->slots[index].lent;
    size_t length_index = index + 1;
    while (length_index < self->function->count &&
           self->function->parameters[length_index].kind != OUT_LENGTH)
        length_index++;
    const size_t length =
        length_index < self->function->count ? (size_t)self->slots[length_index].number : strlen(bytes);
    return napi_create_buffer_copy(env, length, bytes, NULL, value);
}

static napi_status convert_handle(napi_env env, call *self, const parameter *given, slot *result,
                                  napi_value *value)
{
    const handle_id lender = given->kind == OUT_LENT_HANDLE ? self->used[0] : 0;
    const handle_id id = handles_add(self->table, result->pointer, given->type, lender);
    if (!id)
        return napi_generic_failure;
    result->pointer = NULL;
    return napi_create_int64(env, id, value);
}

static napi_status convert_result(napi_env env, call *self, size_t index, napi_value *value)
{
    const parameter *given = &self->function->parameters[index];
    slot *result = &self->slots[index];
    if (given->kind == OUT_NUMBER)
        return napi_create_int64(env, result->number, value);
    if (!result->pointer)
        return napi_get_undefined(env, value);
    if (given->kind == OUT_HANDLE || given->kind == OUT_LENT_HANDLE)
        return convert_handle(env, self, given, result, value);
    if (given->kind == OUT_BYTES || given->kind == OUT_LENT_BYTES)
        return convert_bytes(env, self, index, value);
    return napi_create_string_utf8(env, result->lent, strlen(result->lent), value);
}

napi_value call_results(napi_env env, call *self)
{
    napi_value values[SLOTS_MAX];
    uint32_t count = 0;
    napi_status status = napi_ok;
    for (size_t i = 0; i < self->function->count && status == napi_ok; i++) {
        const uint8_t kind = self->function->parameters[i].kind;
        if (kind >= OUT_NUMBER && kind != OUT_LENGTH)
            status = convert_result(env, self, i, &values[count++]);
    }
    napi_value results = NULL;
    if (status == napi_ok && count == 1)
        return values[0];
    if (status == napi_ok)
        status = count == 0 ? napi_get_undefined(env, &results) : napi_create_array(env, &results);
    for (uint32_t i = 0; i < count && status == napi_ok; i++)
        status = napi_set_element(env, results, i, values[i]);
    if (status == napi_ok)
        return results;
    call_refuse(self, GJC_ERR_NO_MEMORY, "the call succeeded, but its result is too large for JavaScript");
    return NULL;
}

napi_value call_failure(napi_env env, const call *self, napi_ref make_error)
{
    char brief[200];
    char *json = NULL;
    if (!self->error || gjc_error_to_json(self->error, &json, NULL) != GJC_OK) {
        const char *name = gjc_status_name(self->status);
        snprintf(brief, sizeof brief, "{\"status\":\"%s\",\"message\":\"%s\"}", name,
                 self->refusal ? self->refusal : name);
    }
    napi_value maker = NULL;
    napi_value text = NULL;
    napi_value failure = NULL;
    if (napi_get_reference_value(env, make_error, &maker) != napi_ok ||
        napi_create_string_utf8(env, json ? json : brief, NAPI_AUTO_LENGTH, &text) != napi_ok ||
        napi_call_function(env, maker, maker, 1, &text, &failure) != napi_ok)
        napi_get_and_clear_last_exception(env, &failure);
    gjc_string_free(json);
    return failure;
}

static void free_slot(const parameter *given, void *pointer)
{
    switch (given->kind) {
    case IN_TEXTS:
        for (void **item = pointer; *item; item++)
            free(*item);
        free(pointer);
        break;
    case IN_TEXT:
    case IN_BYTES:
    case IN_HANDLES:
        free(pointer);
        break;
    case OUT_TEXT:
    case OUT_BYTES:
    case OUT_JSON:
    case OUT_LENT_JSON:
        gjc_string_free(pointer);
        break;
    case IN_FREED: /* the call never ran */
    case OUT_HANDLE:
        handles_discard(pointer, given->type);
        break;
    default:
        break;
    }
}

void call_end(call *self)
{
    for (size_t i = 0; i < self->function->count; i++)
        if (self->slots[i].pointer)
            free_slot(&self->function->parameters[i], self->slots[i].pointer);
    for (size_t i = 0; i < self->used_count; i++)
        handles_end_use(self->table, self->used[i]);
    free(self->used);
    gjc_error_free(self->error);
}
