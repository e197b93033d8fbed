/* Finds Node-API in the program that has loaded the addon. An import library would have to name that program,
 * which may be node.exe, bun.exe, or anything that `bun build --compile` has made. */
#include "../host.h"

#include <stdbool.h>
#include <windows.h>

/* A function that is missing here fails the link. */
/* clang-format off */
#define IMPORTS(X) \
    X(napi_add_env_cleanup_hook) X(napi_call_function) X(napi_call_threadsafe_function) \
    X(napi_create_array) X(napi_create_buffer_copy) X(napi_create_external) X(napi_create_int64) \
    X(napi_create_promise) X(napi_create_reference) X(napi_create_string_utf8) \
    X(napi_create_threadsafe_function) X(napi_define_properties) X(napi_delete_reference) \
    X(napi_get_and_clear_last_exception) X(napi_get_array_length) X(napi_get_boolean) X(napi_get_cb_info) \
    X(napi_get_element) X(napi_get_reference_value) X(napi_get_typedarray_info) X(napi_get_undefined) \
    X(napi_get_value_double) X(napi_get_value_int64) X(napi_get_value_string_utf16) \
    X(napi_get_value_string_utf8) X(napi_get_value_uint32) X(napi_is_array) X(napi_is_typedarray) \
    X(napi_ref_threadsafe_function) X(napi_reject_deferred) X(napi_resolve_deferred) X(napi_set_element) \
    X(napi_set_instance_data) X(napi_throw) X(napi_throw_error) X(napi_throw_range_error) \
    X(napi_throw_type_error) X(napi_typeof) X(napi_unref_threadsafe_function)
/* clang-format on */

/* A call of a function that is declared with dllimport goes through a pointer of this name. */
#define DEFINE(name) FARPROC imported_##name __asm__("__imp_" #name);
IMPORTS(DEFINE)

static FARPROC find(const char *name)
{
    const FARPROC found = GetProcAddress(GetModuleHandleW(NULL), name);
    HMODULE embedded = found ? NULL : GetModuleHandleW(L"libnode.dll");
    return embedded ? GetProcAddress(embedded, name) : found;
}

BOOL WINAPI DllMain(HINSTANCE addon, DWORD reason, void *unused);

/* It also keeps the addon loaded. */
BOOL WINAPI DllMain(HINSTANCE addon, DWORD reason, void *unused)
{
    (void)unused;
    if (reason != DLL_PROCESS_ATTACH)
        return TRUE;
    bool has_all = true;
#define RESOLVE(name) has_all &= (imported_##name = find(#name)) != NULL;
    IMPORTS(RESOLVE)
    HMODULE pinned;
    return has_all &&
           GetModuleHandleExW(GET_MODULE_HANDLE_EX_FLAG_PIN | GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS,
                              (const wchar_t *)addon, &pinned);
}

/* The host's descriptors belong to its own C library, which only its libuv can ask. To libgjc, -1 would mean
 * the null device. */
int32_t host_descriptor(int32_t fd)
{
    typedef intptr_t converter(int fd);
    converter *convert = (converter *)(void (*)(void))find("uv_get_osfhandle");
    const intptr_t handle = convert ? convert(fd) : -1;
    return handle > 0 ? (int32_t)handle : INT32_MIN;
}
