# Copies the page, with the measurements in place of the rows under the heading "| Traffic".
NR == FNR && !/^#/ {
	if ($2 == 0)
		rows = rows sprintf("| %s | %d | %d KB |", $1, $3, $4)
	rows = rows sprintf(" %." ($5 < 1 ? 2 : $5 < 10 ? 1 : 0) "f%%, %d |%s", $5, $6, $2 == 3 ? "\n" : "")
}
NR == FNR || inside && /^\| / { next }
{ print }
/^\| Traffic/ { inside = 1 }
inside && /^\|-/ { printf "%s", rows }
!/^\|/ { inside = 0 }
