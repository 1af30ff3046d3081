#include "policy/list_row.h"

#include <ctype.h>
#include <string.h>

#include "base/address.h"

#define EN_DASH "\xe2\x80\x93"
#define DELIMITERS ",;\t|"

char *weir_row_clean(char *line)
{
	/* No-break spaces, a zero-width space, and the byte-order mark of a file that was appended. */
	static const char *const invisible[] = {"\xc2\xa0", "\xe2\x80\xaf", "\xe2\x80\x8b", "\xef\xbb\xbf",
						"\x1a"};

	for (char *dash = line; (dash = strstr(dash, EN_DASH));)
		dash = mempcpy(dash, " - ", strlen(EN_DASH));
	for (char *at = line; *at; at++)
		for (size_t i = 0; (*at < ' ' || *at > '~') && i < WEIR_LENGTH(invisible); i++)
			if (strncmp(at, invisible[i], strlen(invisible[i])) == 0)
				memset(at, ' ', strlen(invisible[i]));
	/* A tab stays: it may follow an empty first field. */
	for (size_t length = strlen(line); length && isspace((unsigned char)line[length - 1]);)
		line[--length] = '\0';
	return line + strspn(line, " ");
}

bool weir_row_has_address(const char *text)
{
	struct weir_label word = {0};
	struct weir_key address;
	size_t length = strspn(text, "0123456789abcdefABCDEF.:");

	if (!length || length >= sizeof(word.text))
		return false;
	memcpy(word.text, text, length);
	return weir_scan_address(word.text, &address);
}

/* Spaces around a dash or before a slash stay in the field, or half an entry would pass for a whole one. */
static size_t word_length(const char *text)
{
	size_t length = strcspn(text, DELIMITERS " #");
	const char *after = text + length + strspn(text + length, " ");

	if (*after == '-' || *after == '/')
		after += 1 + strspn(after + 1, " ");
	else if (!length || text[length - 1] != '-')
		return length;
	bool goes_on = isdigit((unsigned char)*after) || weir_row_has_address(after);

	return goes_on ? after - text + strcspn(after, DELIMITERS " #") : length;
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

static bool is_comment(const char *line)
{
	line += strspn(line, " \t\"");
	return *line == '#' || *line == ';' || strncmp(line, "//", 2) == 0 || strncmp(line, "sep=", 4) == 0;
}

void weir_row_split(char *line, bool spaces_within, struct weir_row *row)
{
	bool filled = false;

	row->count = 0;
	row->unclosed = false;
	row->delimited =
		line[strcspn(line, DELIMITERS "#")] != '\0' && line[strcspn(line, DELIMITERS "#")] != '#';
	if (is_comment(line))
		return;
	if (!spaces_within)
		line += strspn(line, " \t");
	for (char *at = line; *at && *at != '#' && row->count < WEIR_MOST_COLUMNS;) {
		bool quoted = *at == '"' || *at == '\'';
		char *field = at + quoted, *end;

		if (quoted)
			end = closing_quote(field, *at);
		else if (spaces_within && row->delimited && !weir_row_has_address(field))
			end = field + strcspn(field, DELIMITERS);
		else
			end = field + word_length(field);
		row->unclosed = *at == '"' && !*end;
		at = end + (quoted && *end);
		at += strspn(at, " ");

		/* After a space, a semicolon starts a comment and not a column. */
		bool last = *at == '#' ||
			    (*at == ';' && (at[1] == ' ' || (at > line && at[-1] == ' ')) && !spaces_within);

		at += *at && strchr(DELIMITERS, *at);
		at += strspn(at, " ");
		*end = '\0';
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

size_t weir_row_find_length_column(const struct weir_row *header, size_t addresses)
{
	static const char *const headings[] = {"mask",	    "netmask",	    "subnetmask", "prefix",
					       "prefixlen", "prefixlength", "cidr"};

	for (size_t column = addresses + 1; column < header->count; column++)
		if (weir_find_name(headings, WEIR_LENGTH(headings),
				   letters_of(header->fields[column]).text) >= 0)
			return column;
	return 0;
}

bool weir_row_find_column(const struct weir_row *row, size_t *column, bool *pairs)
{
	static const char *const starts[] = {"start", "first", "from", "begin", NULL};
	static const char *const ends[] = {"end", "last", "to", NULL};
	static const char *const likely[] = {"", "ip", "src", "source", "client", "remote", "attacker", NULL};
	static const char *const possible[] = {"dst", "dest",  "destination", "host", "indicator",
					       "ioc", "value", "key",	      NULL};

	for (*column = 0; *column < row->count; ++*column) {
		if (weir_row_has_address(row->fields[*column])) {
			*column *= row->delimited;
			return false;
		}
	}
	for (*column = 0; *column + 1 < row->count; ++*column) {
		*pairs = is_heading(row->fields[*column], starts) &&
			 is_heading(row->fields[*column + 1], ends);
		if (*pairs)
			return true;
	}
	for (int round = 0; round < 2; round++)
		for (*column = 0; *column < (row->delimited ? row->count : 1); ++*column)
			if (is_heading(row->fields[*column], round ? possible : likely))
				return true;
	*column = 0;
	return false;
}
