package source

import (
	"errors"
	"strconv"
	"strings"
)

// KeyValues reads options written as text, such as `name=web tags="a b" size={{ n + 1 }}`.
// It also returns the words that are not key=value. All the fields get the given line.
func KeyValues(text string, line int) (fields []Field, rest []string, err error) {
	words, err := splitWords(text)
	for _, word := range words {
		key, value, found := strings.Cut(unescape(word), "=")
		if !found || key == "" || strings.HasSuffix(key, `\`) || IsTemplate(key) {
			rest = append(rest, word)
			continue
		}
		node := &Node{Line: line, Value: unquote(strings.TrimSpace(value))}
		fields = append(fields, Field{Key: strings.TrimSpace(key), Line: line, Value: node})
	}
	return Merge(fields), rest, err
}

// splitWords splits at the spaces and line ends that are outside quotes and templates. A tab does not split.
func splitWords(text string) (words []string, err error) {
	var quote byte
	depth, start := 0, 0
	endWord := func(end int) {
		// A lone backslash continues the line.
		if word := strings.TrimSpace(text[start:end]); word != "" && word != `\` {
			words = append(words, word)
		}
		start = end
	}
	for i := 0; i < len(text); i++ {
		c := text[i]
		isQuote := (c == '"' || c == '\'') && (i == 0 || text[i-1] != '\\')
		switch pair := text[i:min(i+2, len(text))]; {
		case pair == "{{" || pair == "{%" || pair == "{#":
			depth++
			i++
		case depth > 0 && (pair == "}}" || pair == "%}" || pair == "#}"):
			depth--
			i++
		case isQuote && quote == 0:
			quote = c
		case isQuote && quote == c:
			quote = 0
		case (c == ' ' || c == '\n') && quote == 0 && depth == 0:
			endWord(i)
		}
	}
	if quote != 0 || depth > 0 {
		return nil, errors.New("a quote or a {{ in its key=value options is not closed")
	}
	endWord(len(text))
	return words, nil
}

// unescape turns \n, \" and the like into their characters. Any other backslash stays.
func unescape(text string) string {
	var b strings.Builder
	for {
		i := strings.IndexByte(text, '\\')
		if i < 0 || i == len(text)-1 {
			return b.String() + text
		}
		b.WriteString(text[:i])
		escaped := text[i+1]
		char, _, tail, err := strconv.UnquoteChar(text[i:], escaped) // lets either quote be escaped
		isOctal := escaped >= '0' && escaped <= '7'
		if err != nil || isOctal {
			char, tail = '\\', text[i+1:]
		}
		b.WriteRune(char)
		text = tail
	}
}

func unquote(text string) string {
	last := len(text) - 1
	if last > 0 && (text[0] == '"' || text[0] == '\'') && text[last] == text[0] && text[last-1] != '\\' {
		return text[1:last]
	}
	return text
}
