# Makes libgjc(7) from docs/guide.md. Variables: version, manual (the directory of the installed pages), see_also.

function roff(text,    link) {
    gsub(/\\/, "\\\\e", text)
    while (match(text, /\[[^]]*\]\([^)]*\)/)) {
        link = substr(text, RSTART + 1, RLENGTH - 2)
        sub(/#.*/, "", link)
        sub(/\]\(/, " (\\fI", link)
        text = substr(text, 1, RSTART - 1) link "\\fP)" substr(text, RSTART + RLENGTH)
    }
    gsub(/\*\*/, "`", text)
    while (match(text, /`[^`]*`/))
        text = substr(text, 1, RSTART - 1) "\\fB" substr(text, RSTART + 1, RLENGTH - 2) "\\fP" substr(text, RSTART + RLENGTH)
    gsub(/-/, "\\-", text)
    return "\\&" text
}

NR == 1 {
    printf ".TH libgjc 7 \"\" \"libgjc %s\"\n.nh\n.ad l\n.SH NAME\n", version
    print "libgjc \\- share a directory safely between processes that can die at any moment\n.SH DESCRIPTION"
    next
}
/^```/ {
    is_verbatim = !is_verbatim
    print is_verbatim ? ".in 0\n.nf" : ".fi\n.in"
    next
}
is_verbatim { print "\\&" $0; next }
/^## / { print ".SH " toupper(substr($0, 4)); next }
/^\|-/ { is_in_table = 1; next }
/^\|/ {
    if (is_in_table && split($0, cells, / ?\| ?/))
        print ".TP\n" roff(cells[2]) "\n" roff(cells[3])
    next
}
/^- / { print ".IP \\(bu 2\n" roff(substr($0, 3)); next }
!NF { is_in_table = 0; print ".PP"; next }
{ print roff($0) }
END {
    print ".SH SEE ALSO\nThe rest of the manual, with the pages that are named above, is in\n.I " manual
    print "under the installation's prefix. Each function has a man page of its own, and so has each header and program:\n.PP"
    gsub(/[^ ,]+/, "\\fB&\\fP", see_also)
    print see_also
}
