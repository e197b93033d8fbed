# Turns the driver's results, one sorted file for each system, into the manual's table.
BEGIN {
    print "\n| System | Works | Recovered after a kill | Needs a break after a kill | Refused | Not run | Wrong |"
    print "|---|---|---|---|---|---|---|"
    MOST_NAMED = 4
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

function describe_working(    i, area, whole, parts, has_gap) {
    for (i = 1; i <= area_count; i++) {
        area = areas[i]
        if (!count[area, "works"]) has_gap = 1
        else if (count[area, "refused"] || count[area, "WRONG"] || count[area, "skipped"]) parts = add(parts, area, ", ")
        else whole = add(whole, area, ", ")
    }
    if (has_gap || is_abridged) return add(whole, parts == "" ? "" : "parts of " parts, "; ")
    if (count["", "refused"] || count["", "WRONG"]) return count["", "skipped"] ? "all else that was run" : "everything else"
    return count["", "skipped"] ? "all that was run" : "everything"
}

# An area stands for its scenarios if all that can have this outcome have it in the same places. What is returned
# follows the area's name, and is "none" if no scenario has the outcome.
function describe_area(area, outcome,    i, name, text, common, seen, alike, here, named) {
    alike = 1
    for (i = 1; i <= name_count; i++) {
        name = names[i]
        if (area_of[name] != area || (outcome ~ /recovered|break/ && name !~ /killed/)) continue
        here = count[name, outcome] ? label(name, outcome) : "none"
        if (seen++ && here != common) alike = 0
        common = here
        if (here != "none" && ++named) text = add(text, substr(name, length(area) + 2) here, ", ")
    }
    if (!named || alike) return named ? common : "none"
    gsub(/_/, " ", text)
    if (outcome == "WRONG" || (named <= MOST_NAMED && 3 * count["", outcome] < runs[""])) return ": " text
    is_abridged = 1
    return " (in part)"
}

# Areas with the same description share it.
function describe(outcome,    i, text, kinds, kind_count, members, cell) {
    for (i = 1; i <= area_count; i++) {
        text = describe_area(areas[i], outcome)
        if (text == "none") continue
        if (!(text in members)) kinds[++kind_count] = text
        members[text] = add(members[text], areas[i], ", ")
    }
    for (i = 1; i <= kind_count; i++) {
        text = kinds[i]
        cell = add(cell, text ~ /^ / ? "*" substr(text, 3, length(text) - 3) ":* " members[text] : members[text] text, "; ")
    }
    return cell
}

# Systems with the same results share a row.
function finish(    row) {
    if (system_name == "") return
    row = describe("recovered") " | " describe("needs a break") " | " describe("refused") " | "
    row = row (count["", "skipped"] ? count["", "skipped"] " of " runs[""] : not_run) " | " describe("WRONG")
    row = (area_count ? describe_working() : "") " | " row
    if (!(row in systems_with)) rows[++row_count] = row
    systems_with[row] = add(systems_with[row], system_name, ", ")
    name_count = area_count = is_abridged = 0
    not_run = ""
    split("", runs); split("", count); split("", places)
}

FNR == 1 { finish(); system_name = FILENAME }
$3 == "SKIPPED" { not_run = $4; next }
NF >= 3 {
    split($2, part, "/")
    name = area = part[1]
    sub(/\..*/, "", area)
    if (!runs[area]++) areas[++area_count] = area
    if (!runs[name]++) names[++name_count] = name
    runs[""]++
    area_of[name] = area
    count[name, $3]++; count[area, $3]++; count["", $3]++
    places[name, $3] = add(places[name, $3], part[2], ", ")
}
END {
    finish()
    for (i = 1; i <= row_count; i++) print "| " systems_with[rows[i]] " | " rows[i] " |"
    print ""
}
