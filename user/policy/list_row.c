#include "policy/list_row.h"

#include <ctype.h>
#include <string.h>

#include "base/address.h"
#include "base/memory.h"

#define NAMES(...) ((const char *const[]){__VA_ARGS__, NULL})

char *weir_row_clean(char *line)
{
	/* No-break spaces, a zero-width space, and the byte-order mark of a file that was appended. */
	static const char *const invisible[] = {"\xc2\xa0", "\xe2\x80\xaf", "\xe2\x80\x8b", "\xef\xbb\xbf",
						"\x1a"};
	/* A hyphen, its non-breaking form, the figure, en and em dashes, and a minus. */
	static const char *const dashes[] = {"\xe2\x80\x90", "\xe2\x80\x91", "\xe2\x80\x92",
					     "\xe2\x80\x93", "\xe2\x80\x94", "\xe2\x88\x92"};

	for (char *at = line; *at; at++) {
		if (*at >= ' ' && *at <= '~')
			continue;
		for (size_t i = 0; *at == '\xe2' && i < WEIR_LENGTH(dashes); i++)
			if (strncmp(at, dashes[i], strlen(dashes[i])) == 0)
				memcpy(at, " - ", strlen(dashes[i]));
		for (size_t i = 0; i < WEIR_LENGTH(invisible); i++)
			if (*at == *invisible[i] && strncmp(at, invisible[i], strlen(invisible[i])) == 0)
				memset(at, ' ', strlen(invisible[i]));
	}
	/* A tab stays: it may follow an empty first field. */
	for (size_t length = strlen(line); length && isspace((unsigned char)line[length - 1]);)
		line[--length] = '\0';
	return line + strspn(line, " ");
}

bool weir_row_has_address(const char *text)
{
	struct weir_label word = {0};
	struct weir_key address;
	size_t length = 0;

	while (isxdigit((unsigned char)text[length]) || text[length] == '.' || text[length] == ':')
		length++;
	if (length >= sizeof(word.text) || !(memchr(text, '.', length) || memchr(text, ':', length)))
		return false;
	memcpy(word.text, text, length);
	return weir_scan_address(word.text, &address);
}

/* Spaces around a dash or before a slash stay in the field, or half an entry would pass for a whole one. */
static size_t word_length(const char *text)
{
	size_t length = strcspn(text, WEIR_DELIMITERS " #");
	const char *after = text + length + strspn(text + length, " ");

	if (*after == '-' || *after == '/')
		after += 1 + strspn(after + 1, " ");
	else if (!length || text[length - 1] != '-')
		return length;
	bool goes_on = isdigit((unsigned char)*after) || weir_row_has_address(after);

	return goes_on ? after - text + strcspn(after, WEIR_DELIMITERS " #") : length;
}

/* Returns where the quoted text ends. A doubled quote stands for one. */
static char *closing_quote(char *text, char quote)
{
	char *end = strchrnul(text, quote);

	while (*end && end[1] == quote)
		end = strchrnul(end + 2, quote);
	return end;
}

bool weir_row_stays_open(const char *line)
{
	bool open = true;

	for (; *line; line++)
		open ^= *line == '"';
	return open;
}

bool weir_row_is_marked(const char *line)
{
	line += strspn(line, " \t\"");
	return *line == '#' || *line == ';' || strncmp(line, "//", 2) == 0 || strncmp(line, "sep=", 4) == 0;
}

void weir_row_split(char *line, const char *delimiters, struct weir_row *row)
{
	bool words = !*delimiters, filled = false;

	row->count = row->quoted = 0;
	row->unclosed = false;
	memset(row->delimiters, 0, sizeof(row->delimiters));
	while (words && isblank((unsigned char)*line))
		line++;
	for (char *at = line; *at && !(words && *at == '#') && row->count < WEIR_MOST_COLUMNS;) {
		bool quoted = *at == '"' || *at == '\'';
		char *field = at + quoted;
		char *end = quoted ? closing_quote(field, *at)
				   : field + (words ? word_length(field) : strcspn(field, delimiters));

		row->unclosed = *at == '"' && !*end;
		at = end + (quoted && *end);
		at += strspn(at, " ");

		/* Next to a space, a semicolon starts a comment and not a column. */
		bool last = words &&
			    (*at == '#' || (*at == ';' && (at[1] == ' ' || (at > line && at[-1] == ' '))));

		if (*at && strchr(words ? WEIR_DELIMITERS : delimiters, *at)) {
			*strchrnul(row->delimiters, *at) = *at;
			at++;
		}
		at += strspn(at, " ");
		*end = '\0';
		row->quoted |= (uint64_t)quoted << row->count;
		row->fields[row->count++] = field = weir_trim(field);
		filled |= *field;
		if (last)
			break;
	}
	if (!filled)
		row->count = 0;
}

/* A heading in lower case, with its letters only. */
static struct weir_label letters_of(const char *heading)
{
	struct weir_label letters = {0};

	for (size_t length = 0; *heading && length + 1 < sizeof(letters.text); heading++)
		if (isalpha((unsigned char)*heading))
			letters.text[length++] = (char)tolower((unsigned char)*heading);
	return letters;
}

/* Whether the heading is one of the nouns, alone or next to one of the qualifiers. */
static bool is_heading(const char *heading, const char *const *qualifiers)
{
	static const char *const nouns[] = {"ip",	   "ips",	 "ipv",	    "ipaddr",	"ipaddress",
					    "ipaddresses", "ipvaddress", "addr",    "address",	"addresses",
					    "cidr",	   "net",	 "network", "netblock", "prefix",
					    "range",	   "subnet",	 "",	    NULL};
	struct weir_label letters = letters_of(heading);

	for (; *qualifiers && *letters.text; qualifiers++) {
		size_t length = strlen(*qualifiers), rest = weir_excess(strlen(letters.text), length);

		for (const char *const *noun = nouns; *noun; noun++)
			if (strlen(*noun) == rest && strlen(letters.text) >= length &&
			    ((!strncmp(letters.text, *qualifiers, length) &&
			      !strcmp(letters.text + length, *noun)) ||
			     (!strncmp(letters.text, *noun, rest) &&
			      !strcmp(letters.text + rest, *qualifiers))))
				return true;
	}
	return false;
}

/* A bit for each column with such a heading. */
static uint64_t headed(const struct weir_row *header, const char *const *qualifiers)
{
	uint64_t columns = 0;

	for (size_t i = 0; i < header->count; i++)
		columns |= (uint64_t)is_heading(header->fields[i], qualifiers) << i;
	return columns;
}

/* The same for these very words. */
static uint64_t named(const struct weir_row *header, const char *const *names)
{
	uint64_t columns = 0;

	for (; *names; names++)
		for (size_t i = 0; i < header->count; i++)
			columns |= (uint64_t)!strcmp(letters_of(header->fields[i]).text, *names) << i;
	return columns;
}

static bool names_a_network(const char *heading)
{
	return strcasestr(heading, "net") || strcasestr(heading, "prefix") || strcasestr(heading, "cidr") ||
	       strcasestr(heading, "range");
}

/* The first offer of a column is taken. */
static void offer(struct weir_companion *companion, uint64_t columns, bool sure)
{
	if (columns && !companion->exists)
		*companion = (struct weir_companion){true, sure, __builtin_ctzll(columns)};
}

static void find_length(const struct weir_row *header, bool plain, struct weir_layout *layout)
{
	uint64_t others = ~(1ULL << layout->column);
	uint64_t lengths = headed(header, NAMES("len", "length", "bits")), of_networks = 0;
	bool network = names_a_network(header->fields[layout->column]);

	for (size_t i = 0; i < header->count; i++)
		of_networks |= (uint64_t)(network || names_a_network(header->fields[i])) << i;
	offer(&layout->length, others & headed(header, NAMES("mask", "masklen", "masklength", "maskbits")),
	      true);
	offer(&layout->length, others & named(header, NAMES("prefixlen", "prefixlength", "pfxlen", "plen")),
	      true);
	offer(&layout->length, others & named(header, NAMES("prefix", "cidr")), true);
	offer(&layout->length, lengths & of_networks, true);
	/* A subnet may have a number or a name. */
	offer(&layout->length, others & named(header, NAMES("subnet")), false);
	/* Beside a source or a destination, a length is a packet's. A size may count bits or addresses. */
	offer(&layout->length, (plain ? lengths : 0) | (of_networks & headed(header, NAMES("size"))), false);
}

static void read_header(const struct weir_row *header, struct weir_layout *layout)
{
	uint64_t ends = headed(header, NAMES("end", "last", "to"));
	uint64_t starts = headed(header, NAMES("start", "first", "from", "begin")) & ends >> 1;
	uint64_t sources = headed(header, NAMES("src", "source", "saddr", "client", "remote", "attacker"));
	uint64_t plain = headed(header, NAMES("", "ip"));
	uint64_t possible = headed(
		header, NAMES("dst", "dest", "destination", "host", "indicator", "ioc", "value", "key"));
	/* Among words, a later one may be part of the first heading, or of an error message. */
	uint64_t eligible = *header->delimiters ? UINT64_MAX : 1;
	struct weir_companion addresses = {0};

	offer(&addresses, starts, true);
	offer(&addresses, eligible & (sources | plain), true);
	offer(&addresses, eligible & possible, false);
	if (!addresses.exists)
		return;
	uint64_t own = 1ULL << addresses.column;

	layout->headings = header->count;
	layout->column = addresses.column;
	layout->pairs = starts;
	offer(&layout->end, starts << 1, true);
	/* Without a start, a bare "end" may be a time, and a "to" a destination. */
	offer(&layout->end, headed(header, NAMES("end")) & ~named(header, NAMES("end")), true);
	offer(&layout->end, ends, false);
	find_length(header, own & plain, layout);
	if (!(own & (starts | sources)))
		layout->rivals = ~own & (addresses.sure ? sources : UINT64_MAX);
	if (layout->length.exists)
		layout->rivals &= ~(1ULL << layout->length.column);
}

/* `#,ip,prefix` and `;ip;prefix` look like comments, and the networks would shrink without them. */
static bool heads_an_index(const struct weir_row *row)
{
	struct weir_layout layout = {0};

	read_header(row, &layout);
	return strlen(row->fields[0]) < 2 && (layout.length.sure || layout.end.sure);
}

bool weir_row_find_layout(const char *line, struct weir_layout *layout)
{
	WEIR_AUTO_FREE char *copy = weir_strdup(line);
	bool marked = weir_row_is_marked(line);
	char first = line[strcspn(line, WEIR_DELIMITERS "#")];
	bool delimited = marked || (first && first != '#');
	struct weir_row row;
	size_t column = 0;

	weir_row_split(copy, delimited ? WEIR_DELIMITERS : "", &row);
	while (column < row.count && !weir_row_has_address(row.fields[column]))
		column++;
	if (!row.count)
		return false;
	/* A spreadsheet quotes a comment too, but gives it no address in another column. */
	if (marked && !(column < row.count ? row.quoted & 1 : heads_an_index(&row)))
		return false;
	if (!delimited)
		memset(row.delimiters, 0, sizeof(row.delimiters));
	if (column == row.count)
		read_header(&row, layout);
	else if (delimited)
		layout->column = column;
	if (layout->headings || layout->column)
		memcpy(layout->delimiters, row.delimiters, sizeof(row.delimiters));
	return true;
}
