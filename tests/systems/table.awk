# Turns the driver's results, one file for each system, into the manual's table.
BEGIN {
    print "| System | Works | Recovered after a kill | Needs a break after a kill | Refused | Not run | Wrong |"
    print "|---|---|---|---|---|---|---|"
    split("works,recovered,needs a break,refused,skipped,WRONG", outcomes, ",")
    place["aa"] = "inside"
    place["ab"] = "inside, then outside"
    place["ba"] = "outside, then inside"
}

function add(list, item, separator) {
    return list == "" ? item : list separator item
}

# An area is named alone if all of its scenarios had this outcome, leaving aside kills where they have no place.
function describe(outcome, area,    i, name, text, whole, matching) {
    whole = 1
    for (i = 1; i <= name_count; i++) {
        name = names[i]
        if (area_of[name] != area) continue
        matching = count[name, outcome] + 0
        if (matching < runs[name] && (name ~ /killed/ ? outcome != "works" : outcome !~ /recovered|break/)) whole = 0
        if (matching == 0) continue
        text = add(text, substr(name, length(area) + 2) (matching < runs[name] ? " (" places[name, outcome] ")" : ""), ", ")
    }
    if (whole && outcome !~ /works|recovered|break/ && text != "") return area
    if (text == "") return ""
    gsub(/_/, " ", text)
    return whole ? area : area ": " text
}

function finish(    i, j, cell, text, row) {
    if (system_name == "") return
    row = "| " system_name " |"
    for (i = 1; i <= 6; i++) {
        cell = outcomes[i] == "skipped" ? not_run : ""
        for (j = 1; j <= area_count; j++)
            if ((text = describe(outcomes[i], areas[j])) != "") cell = add(cell, text, "; ")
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
    places[name, $3] = add(places[name, $3], place[part[2]], " / ")
}
END { finish() }
