# Makes a program's man page from its --help. Variables: version.
{
    gsub(/\\/, "\\\\e")
    gsub(/-/, "\\\\-")
}
NR == 1 {
    name = $1
    gsub(/\\/, "", name)
    printf ".TH %s 1 \"\" \"libgjc %s\"\n.nh\n.ad l\n.SH NAME\n%s\n", name, version, $0
    printf ".SH SYNOPSIS\n.B %s\n.I command\n.RI [ option ...]\n.RI [ operand ...]\n", $1
    next
}
/^[A-Z].*:$/ {
    section = toupper(substr($0, 1, length($0) - 1))
    print ".SH " section
    next
}
/^  [^ ]/ && section != "EXIT STATUS" {
    print ".TP\n\\fB" substr($0, 3) "\\fP"
    next
}
NF && !section {
    section = "DESCRIPTION"
    print ".SH " section
}
NF {
    sub(/^ +/, "")
    print "\\&" $0
}
END {
    print ".SH SEE ALSO\n.BR libgjc (7)"
}
