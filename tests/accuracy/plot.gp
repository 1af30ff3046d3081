# Error and recall against memory. Arguments: the measurements, and the SVG to write.
set terminal svg size 900,620 font "sans-serif,13" background "white"
set output ARG2
array names[4] = ["plain", "Conservative Update", "Count-Mean-Min", "weir"]
set linetype 1 linecolor "#777777" linewidth 1.5 pointtype 4 pointsize 0.7
set linetype 2 linecolor "#e69f00" linewidth 1.5 pointtype 8 pointsize 0.8
set linetype 3 linecolor "#009e73" linewidth 1.5 pointtype 12 pointsize 0.8
set linetype 4 linecolor "#0072b2" linewidth 3 pointtype 7 pointsize 0.7
set logscale x 2
set xrange [24:11000]
set xtics nomirror ("32 KB" 32, "128 KB" 128, "512 KB" 512, "2 MB" 2048, "8 MB" 8192)
set ytics nomirror
set border 3
set grid linetype 1 linecolor "#e4e4e4" linewidth 1
set multiplot layout 2,2 margins 0.1,0.97,0.08,0.93 spacing 0.11,0.14
do for [column=5:6] {
	if (column == 5) {
		set logscale y
		set yrange [0.0007:3000]
		set ytics ("≤0.001%%" 0.001, "0.1%%" 0.1, "10%%" 10, "1000%%" 1000)
	} else {
		unset logscale y
		set yrange [0:104]
		set ytics 0,25,100
	}
	do for [traffic in "Zipf flood"] {
		set title traffic.(column == 5 ? ": mean error of the top 100" : ": found of the top 100")
		if (column == 6 && traffic eq "Zipf") { set key right bottom } else { unset key }
		plot for [estimator=1:4] ARG1 every 4::(estimator - 1) \
			using 4:(strcol(1) ne traffic ? NaN : column == 5 && $5 < 0.001 ? 0.001 : column(column)) \
			with linespoints linetype estimator title names[estimator]
	}
}
unset multiplot
