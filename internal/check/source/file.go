package source

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"
)

const maxFileSize = 4 << 20

// File is what reading a file gave.
type File struct {
	// Root is nil if the file is empty or could not be read.
	Root *Node
	// Problem says why it could not be read, and ProblemLine where, if that is known.
	Problem     string
	ProblemLine int
	Vaulted     bool
	// These hint at what a file with a problem was meant to be. A template line starts with {{ or {%, as in a Helm chart.
	StartsAsList, LooksLikePlays, HasTemplates, HasTemplateLines bool
	// Text is the content of a file that could be read.
	Text []byte
}

// lineError is a problem at a known line.
type lineError struct {
	line int
	text string
}

func (e lineError) Error() string { return e.text }

// Read reads a YAML or JSON file.
func Read(path string) *File {
	data, err := readStart(path)
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	if err != nil {
		return &File{Problem: "cannot be read: " + err.Error()}
	}
	return Parse(data)
}

// readStart reads a file, but no more of it than shows that it is too large.
func readStart(path string) ([]byte, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	if !info.Mode().IsRegular() { // opening a pipe would wait for a writer
		return nil, errors.New("it is not a regular file")
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(io.LimitReader(file, maxFileSize+1))
}

// Parse reads the content of a YAML or JSON file.
func Parse(data []byte) *File {
	text := bytes.TrimPrefix(data, []byte("\ufeff"))
	file := &File{StartsAsList: startsAsList(text)}
	var err error
	switch {
	case bytes.HasPrefix(text, []byte("$ANSIBLE_VAULT;")):
		file.Vaulted = true
	case len(data) > maxFileSize:
		err = fmt.Errorf("not checked: it is larger than %d MB", maxFileSize>>20)
	case !utf8.Valid(text):
		err = lineError{firstLineNotUTF8(text), "not UTF-8 text, which Ansible needs. Save the file as UTF-8"}
	case json.Valid(text):
		file.Root, err = parseJSON(text)
	default:
		file.Root, err = parseYAML(text)
	}
	if err != nil {
		located, _ := errors.AsType[lineError](err)
		file.Problem = err.Error()
		file.ProblemLine = located.line
		file.HasTemplates = IsTemplate(string(text))
		file.HasTemplateLines = hasLineStarting(text, "{{", "{%")
		file.LooksLikePlays = file.StartsAsList && hasLineStarting(text, "hosts:") && hasLineStarting(text, "tasks:", "roles:")
		return file
	}
	file.Text = text
	return file
}

func startsAsList(text []byte) bool {
	for line := range bytes.Lines(text) {
		line = bytes.TrimSpace(line)
		if len(line) > 0 && line[0] != '#' && line[0] != '%' && !bytes.HasPrefix(line, []byte("---")) {
			return line[0] == '-'
		}
	}
	return false
}

// hasLineStarting reports whether a line, after its indentation and dash, starts with any of the texts.
func hasLineStarting(text []byte, starts ...string) bool {
	for line := range bytes.Lines(text) {
		line = bytes.TrimLeft(line, " \t-")
		if slices.ContainsFunc(starts, func(start string) bool { return bytes.HasPrefix(line, []byte(start)) }) {
			return true
		}
	}
	return false
}

func firstLineNotUTF8(text []byte) int {
	number := 1
	for line := range bytes.Lines(text) {
		if !utf8.Valid(line) {
			break
		}
		number++
	}
	return number
}

func parseYAML(text []byte) (*Node, error) {
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	var first, second yaml.Node
	err := decoder.Decode(&first)
	if errors.Is(err, io.EOF) {
		return nil, nil
	}
	if err != nil {
		return nil, explain(err, text)
	}
	root, err := convert(first.Content[0])
	// Only a list can be for Ansible. Kubernetes manifests often hold several documents.
	if err == nil && (root.Is(List) || root.IsNull()) && !errors.Is(decoder.Decode(&second), io.EOF) {
		return nil, lineError{second.Line, "a second YAML document starts here, and Ansible reads only files with one. Remove the ---"}
	}
	return root, err
}

// explain takes the line out of the YAML library's error, and names the usual causes.
func explain(err error, text []byte) error {
	problem := strings.TrimPrefix(err.Error(), "yaml: ")
	line := 0
	if rest, ok := strings.CutPrefix(problem, "line "); ok {
		var number string
		number, problem, _ = strings.Cut(rest, ": ")
		line, _ = strconv.Atoi(number)
	}
	problem = "not valid YAML: " + problem

	// The library's line may be a little before or after the cause.
	for i, content := range strings.Split(string(text), "\n") {
		number := i + 1
		content = strings.TrimLeft(content, " ")
		switch {
		case number < line-1 || number > line+2:
		case strings.HasPrefix(content, "\t"):
			return lineError{number, "not valid YAML: the line is indented with a tab. Use spaces"}
		case strings.HasPrefix(content, "\u00a0") || strings.Contains(content, ":\u00a0"):
			return lineError{number, "not valid YAML: the line has a no-break space, as text from a web page does. Use a plain space"}
		}
	}
	return lineError{line, problem}
}
