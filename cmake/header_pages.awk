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
    sub(/[.:;]( .*)?$/, "", text)
    return text ~ /^[A-Z]([a-z]| )/ ? tolower(substr(text, 1, 1)) substr(text, 2) : text
}

function write_function(    name, page) {
    gsub(/ +/, " ", declaration)
    sub(/^ ?GJC_API /, "", declaration)
    name = substr(declaration, 1, index(declaration, "(") - 1)
    sub(/.*[ *]/, "", name)
    page = directory "/man3/" name ".3"
    begin_page(page, name, 3, first_clause(comment))
    printf ".PP\n.in +4n\n.ti -4n\n.B \"%s\"\n.in\n.SH DESCRIPTION\n%s", declaration, comment > page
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
        comment = ""
    }
    next
}

/^#define GJC_[A-Z0-9_]+ +[-(0-9]/ {
    meaning = $0
    if (!sub(/.*\/\* /, "", meaning))
        meaning = ""
    sub(/ ?\*\/$/, "", meaning)
    printf "%s.TP\n.BR %s \" (%s)\"\n%s\n", heading == "CONSTANTS" ? "" : ".SH CONSTANTS\n", $2, $3, roff(meaning) > overview
    heading = "CONSTANTS"
}

/^GJC_API / || declaration != "" {
    declaration = declaration " " $0
    if (/;$/)
        write_function()
}
