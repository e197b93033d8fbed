# Turns the driver's results, one file for each system, into the manual's table.
BEGIN {
    print "Inside: both processes are in the system. Across: one is on the host, or is another client or user."
    print "Outward and inward: across, where the process that acts first is inside and outside respectively.\n"
    print "| System | Works | Recovered after a kill | Needs a break after a kill | Refused | Not run | Wrong |"
    print "|---|---|---|---|---|---|---|"
    split("works,recovered,needs a break,refused,skipped,WRONG", outcomes, ",")
}

function add(list, item, separator) {
    return list == "" || item == "" ? list item : list separator item
}

function label(name, outcome,    text) {
    if (count[name, outcome] == runs[name]) return ""
    text = places[name, outcome]
    sub(/ab, ba/, "across", text)
    sub(/aa/, "inside", text)
    sub(/ab/, "outward", text)
    sub(/ba/, "inward", text)
    return " (" text ")"
}

# What works is given by area, since the other columns name the exceptions.
function describe_working(area,    i, name, some, all) {
    all = 1
    for (i = 1; i <= name_count; i++) {
        name = names[i]
        if (area_of[name] != area) continue
        if (count[name, "works"]) some = 1
        if (count[name, "refused"] || count[name, "WRONG"] || count[name, "skipped"]) all = 0
    }
    return !some ? "" : all ? area : area " in part"
}

# An area stands for its scenarios if all that can have this outcome have it in the same places.
function describe(area, outcome,    i, name, text, common, seen, alike, here) {
    if (outcome == "works") return describe_working(area)
    alike = 1
    for (i = 1; i <= name_count; i++) {
        name = names[i]
        if (area_of[name] != area || (outcome ~ /recovered|break/ && name !~ /killed/)) continue
        here = count[name, outcome] ? label(name, outcome) : "none"
        if (seen++ && here != common) alike = 0
        common = here
        if (here != "none") text = add(text, substr(name, length(area) + 2) here, ", ")
    }
    gsub(/_/, " ", text)
    return text == "" ? "" : alike ? area common : area ": " text
}

function finish(    i, j, cell, row) {
    if (system_name == "") return
    row = "| " system_name " |"
    for (i = 1; i <= 6; i++) {
        cell = outcomes[i] == "skipped" ? not_run : ""
        for (j = 1; j <= area_count; j++) cell = add(cell, describe(areas[j], outcomes[i]), "; ")
        row = row " " cell " |"
    }
    print row
    name_count = area_count = 0
    not_run = ""
    split("", runs); split("", count); split("", places); split("", known)
}

FNR == 1 { finish(); system_name = FILENAME }
$3 == "SKIPPED" { not_run = $4; next }
NF >= 3 {
    split($2, part, "/")
    name = area = part[1]
    sub(/\..*/, "", area)
    if (!known[area]++) areas[++area_count] = area
    if (!runs[name]++) names[++name_count] = name
    area_of[name] = area
    count[name, $3]++
    places[name, $3] = add(places[name, $3], part[2], ", ")
}
END { finish() }
