# Makes man pages from the public headers' comments: one for each function, and libgjc-<area>(7) for each header.
# Variables: directory, version.

function roff(text) {
    gsub(/\\/, "\\\\e", text)
    while (match(text, /`[^`]*`/))
        text = substr(text, 1, RSTART - 1) "\\fI" substr(text, RSTART + 1, RLENGTH - 2) "\\fP" substr(text, RSTART + RLENGTH)
    gsub(/gjc_[a-z0-9_]+/, "\\\\fB\\\\%&\\\\fP", text)
    return text ~ /^[.']/ ? "\\&" text : text
}

function begin_page(page, name, section, summary) {
    printf ".TH %s %d \"\" \"libgjc %s\"\n.nh\n.ad l\n.SH NAME\n%s \\- %s\n", name, section, version, name, summary > page
    printf ".SH SYNOPSIS\n.nf\n.B #include <gjc/%s.h>\n.fi\n", area > page
}

function first_clause(text) {
    gsub(/\n/, " ", text)
    gsub(/\\f[BIP]|\\%/, "", text)
    sub(/ as [{].*/, " as JSON", text)
    sub(/[.:;]( .*)?$/, "", text)
    return text ~ /^[A-Z]([a-z]| )/ ? tolower(substr(text, 1, 1)) substr(text, 2) : text
}

function prose(text) {
    return roff(text) "\n"
}

# The next three spell out the conventions of base.h, as far as they bear on the declaration at hand.
function return_value(    text) {
    if (declaration ~ /^void /)
        return prose("None.")
    if (declaration !~ /gjc_error \*\*error/) {
        if (declaration ~ /\((const )?gjc_[a-z_]+ \*/)
            text = prose("For a NULL handle" (declaration ~ /size_t index/ ? " or an index out of range" : "") \
                " it is NULL or 0, unless another answer is given above.")
        return prose("As described above. It cannot fail.") text
    }
    text = prose("GJC_OK, a status that is named above, GJC_ERR_INVALID, GJC_ERR_NO_MEMORY or, if it reaches the" \
        " system, GJC_ERR_PERMISSION or GJC_ERR_IO. Results are set only on success.")
    return area_statuses == "" ? text : text ".PP\n" prose("Throughout <gjc/" area ".h>:") area_statuses
}

function memory(    text, count, parameters, i, words, free) {
    if (declaration ~ /^[^(]*\*/ && comment !~ /static|len[dt]|owns/)
        text = prose("The result is lent for as long as the handle lives.")
    else if (declaration ~ /^[^(]*\*/)
        text = prose("Do not free the result.")
    count = split(substr(declaration, index(declaration, "(") + 1), parameters, ",")
    for (i = 1; i <= count; i++) {
        if (parameters[i] !~ /\*\*/)
            continue
        gsub(/[*);]/, "", parameters[i])
        split(parameters[i], words, " ")
        free = (words[1] == "char" ? "gjc_string" : words[1]) "_free()"
        if (words[1] == "const")
            text = text prose("Do not free *`" words[3] "`.")
        else if (words[2] == "error")
            text = text prose("Unless `error` is NULL, a failure sets *`error`; free it with " free ".")
        else
            text = text prose("Free *`" words[2] "` with " free ".")
    }
    return text != "" ? text : prose("It gives the caller nothing to free.")
}

function blocking() {
    if (declaration ~ /timeout_ms/)
        return prose("It may wait for as long as `timeout_ms` allows: 0 tries once, and -1 waits for ever.")
    return prose("It waits for no other process" (comment ~ /[Bb]locks[ \n](as|only)/ ? ", except as said above." : "."))
}

function write_function(    name, page) {
    gsub(/ +/, " ", declaration)
    sub(/^ ?GJC_API /, "", declaration)
    name = substr(declaration, 1, index(declaration, "(") - 1)
    sub(/.*[ *]/, "", name)
    page = directory "/man3/" name ".3"
    begin_page(page, name, 3, first_clause(comment))
    printf ".PP\n.in +4n\n.ti -4n\n.B \"%s\"\n.in\n.SH DESCRIPTION\n%s", declaration, comment > page
    printf ".SH RETURN VALUE\n%s.SH MEMORY\n%s.SH BLOCKING\n%s", return_value(), memory(), blocking() > page
    printf ".SH SEE ALSO\n.BR libgjc-%s (7)%s\n", area, area == "base" ? "" : ",\n.BR libgjc-base (7)" > page
    close(page)
    printf "%s.BR %s (3)\n.br\n", heading == "FUNCTIONS" ? "" : ".SH FUNCTIONS\n", name > overview
    heading = "FUNCTIONS"
    declaration = comment = ""
}

FNR == 1 {
    area = FILENAME
    gsub(/.*\/|\.h$/, "", area)
    overview = directory "/man7/libgjc-" area ".7"
    heading = ""
}

/^\/\*/ {
    in_comment = 1
    comment = ""
}

in_comment {
    line = $0
    in_comment = !sub(/ ?\*\/$/, "", line)
    sub(/^(\/\*| \*) */, "", line)
    if (sub(/^- /, "", line))
        comment = comment ".IP \\(bu 2\n"
    comment = comment (line != "" ? roff(line) "\n" : in_comment ? ".PP\n" : "")
    if (!in_comment && heading == "") {
        begin_page(overview, "libgjc-" area, 7, first_clause(comment))
        printf ".SH DESCRIPTION\n%s", comment > overview
        heading = "DESCRIPTION"
        area_statuses = ""
        for (i = split(comment, paragraphs, /\.PP\n/); i > 0 && area != "base"; i--)
            if (paragraphs[i] ~ /GJC_ERR_/)
                area_statuses = ".PP\n" paragraphs[i] area_statuses
        comment = ""
    }
    next
}

/^#define GJC_[A-Z0-9_]+ +[-(0-9]/ {
    meaning = $0
    if (!sub(/.*\/\* /, "", meaning))
        meaning = ""
    sub(/ ?\*\/$/, "", meaning)
    gsub(/[()]/, "", $3)
    printf "%s.TP\n.BR %s \" (%s)\"\n%s\n", heading == "CONSTANTS" ? "" : ".SH CONSTANTS\n", $2, $3, roff(meaning) > overview
    heading = "CONSTANTS"
}

/^GJC_API / || declaration != "" {
    declaration = declaration " " $0
    if (/;$/)
        write_function()
}
