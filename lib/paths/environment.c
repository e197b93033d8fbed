#include "paths/environment.h"

#include "base/error.h"
#include "base/text.h"
#include "os/fs.h"
#include "os/path.h"
#include "os/system.h"
#include "os/traits.h"
#include "paths/paths.h"

#define DOTENV_SIZE_MAX ((size_t)16 << 20)

static const char *const variable_names[GJC_VARIABLE_COUNT] = {
    [GJC_VARIABLE_HOME] = GJC_OS_HOME_VARIABLE,          [GJC_VARIABLE_CONFIG_DIR] = "GJC_CONFIG_DIR",
    [GJC_VARIABLE_PI_CONFIG_DIR] = "PI_CONFIG_DIR",      [GJC_VARIABLE_AGENT_DIR] = "GJC_CODING_AGENT_DIR",
    [GJC_VARIABLE_PI_AGENT_DIR] = "PI_CODING_AGENT_DIR", [GJC_VARIABLE_XDG_DATA_HOME] = "XDG_DATA_HOME",
};

typedef struct span {
    const char *text;
    size_t length;
} span;

/* Whether each variable's last declaration so far could have given it its value. */
typedef struct declarations {
    const char *const *names;
    const char **values;
    size_t count;
    bool could_be_source[GJC_VARIABLE_COUNT];
} declarations;

static span trimmed(const char *text, size_t length)
{
    gjc_text_trim(&text, &length);
    return (span){text, length};
}

/* If `rest` starts with `word`, drops the word and the white space after it. */
static bool skip_word(span *rest, const char *word)
{
    const size_t length = strlen(word);
    if (rest->length < length || memcmp(rest->text, word, length) != 0)
        return false;
    *rest = trimmed(rest->text + length, rest->length - length);
    return true;
}

static bool has_any(span value, const char *bytes)
{
    for (; *bytes; bytes++)
        if (memchr(value.text, *bytes, value.length))
            return true;
    return false;
}

static size_t length_before_unescaped(span value, char end)
{
    for (size_t i = 0; i < value.length; i += value.text[i] == '\\' ? 2 : 1)
        if (value.text[i] == end)
            return i;
    return value.length;
}

static bool has_line_break_escape(span value)
{
    for (size_t i = 1; i < value.length; i++)
        if (value.text[i - 1] == '\\' && (value.text[i] == 'n' || value.text[i] == 'r'))
            return true;
    return false;
}

/* Takes the quotes or the comment off a declared value. Gives false if the loader may expand or decode it. */
static bool narrow_to_literal(span *value)
{
    if (value->length == 0 || (value->text[0] != '"' && value->text[0] != '\'')) {
        *value = trimmed(value->text, length_before_unescaped(*value, '#'));
        return !has_any(*value, "$`\r\"'");
    }
    const char quote[] = {value->text[0], '\0'};
    const span rest = {value->text + 1, value->length - 1};
    *value = (span){rest.text, length_before_unescaped(rest, quote[0])};
    return value->length < rest.length && !has_any(*value, "$`\r") && !has_any(*value, quote) &&
           !(quote[0] == '"' && has_line_break_escape(*value)) &&
           trimmed(value->text, value->length).length == value->length;
}

static bool could_load_as(span declared, const char *actual)
{
    return !narrow_to_literal(&declared) ||
           (declared.length == strlen(actual) && memcmp(declared.text, actual, declared.length) == 0);
}

/* A declaration is `[export] NAME=value` or `[export] NAME: value`. */
static void read_line(declarations *found, span line)
{
    span exported = line;
    if (skip_word(&exported, "export") && exported.text > line.text + strlen("export"))
        line = exported;
    for (size_t i = 0; i < found->count; i++) {
        const char *actual = found->values[i];
        span rest = line;
        if (actual && skip_word(&rest, found->names[i]) && (skip_word(&rest, "=") || skip_word(&rest, ":")))
            found->could_be_source[i] = could_load_as(rest, actual);
    }
}

static gjc_status read_dotenv(declarations *found, const char *project, const char *mode, bool is_local,
                              gjc_error **error)
{
    GJC_AUTO_FREE char *path = gjc_text_format("%s%c.env%s%s%s", project ? project : ".", GJC_OS_SEPARATOR,
                                               mode ? "." : "", mode ? mode : "", is_local ? ".local" : "");
    if (!path)
        return gjc_fail_memory(error);
    GJC_AUTO_BUFFER content = {0};
    /* Secret managers serve .env through a FIFO, and opening one prompts the user. */
    const gjc_os_result result = gjc_paths_read_regular_file(path, DOTENV_SIZE_MAX, &content);
    if (result > 0)
        return gjc_fail(error, GJC_ERR_LIMIT, path, "%s is larger than 16 MiB", path);
    if (result < 0)
        return gjc_paths_is_unreachable(result) ? GJC_OK
                                                : gjc_fail_os(error, result, path, "cannot read %s", path);

    for (size_t start = 0, length; start < content.length; start += length + 1) {
        const char *line = content.data + start;
        const char *end = memchr(line, '\n', content.length - start);
        length = end ? (size_t)(end - line) : content.length - start;
        read_line(found, trimmed(line, length));
    }
    return GJC_OK;
}

/* The <mode> of .env.<mode>, or NULL if NODE_ENV cannot be part of a file's name. */
static const char *dotenv_mode(void)
{
    static const char allowed[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_-";
    const char *mode = gjc_os_environment("NODE_ENV");
    if (!mode || !*mode)
        return "development";
    return mode[strspn(mode, allowed)] == '\0' ? mode : NULL;
}

static const char *value_of(const char *name)
{
    const char *value = gjc_os_environment(name);
    return value && *value ? value : NULL;
}

gjc_environment gjc_environment_as_set(void)
{
    gjc_environment environment;
    for (size_t i = 0; i < GJC_VARIABLE_COUNT; i++)
        environment.values[i] = value_of(variable_names[i]);
    return environment;
}

static gjc_status read_variables(const char *project, declarations found, gjc_error **error)
{
    bool has_any_value = false;
    for (size_t i = 0; i < found.count; i++) {
        found.values[i] = value_of(found.names[i]);
        has_any_value |= found.values[i] != NULL;
    }
    if (!has_any_value)
        return GJC_OK;

    /* A later file overrides an earlier one. */
    const char *mode = dotenv_mode();
    GJC_TRY(read_dotenv(&found, project, NULL, false, error));
    if (mode)
        GJC_TRY(read_dotenv(&found, project, mode, false, error));
    if (!mode || strcmp(mode, "test") != 0)
        GJC_TRY(read_dotenv(&found, project, NULL, true, error));
    if (mode)
        GJC_TRY(read_dotenv(&found, project, mode, true, error));

    for (size_t i = 0; i < found.count; i++)
        if (found.could_be_source[i])
            found.values[i] = NULL;
    return GJC_OK;
}

gjc_status gjc_environment_read(const char *project, gjc_environment *environment, gjc_error **error)
{
    return read_variables(
        project,
        (declarations){.names = variable_names, .values = environment->values, .count = GJC_VARIABLE_COUNT},
        error);
}

gjc_status gjc_environment_get(const char *project, const char *name, const char **value, gjc_error **error)
{
    return read_variables(project, (declarations){.names = &name, .values = value, .count = 1}, error);
}
