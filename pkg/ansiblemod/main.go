package ansiblemod

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime/debug"
	"strings"
)

// MaxArgsSize is the largest args file that a module reads, in bytes.
const MaxArgsSize = 64 << 20

// Main runs the module as the process's whole job, and exits.
//
// The one argument is an args file, or - for standard input. With --describe it
// prints its [Description] as JSON, and with --help or nothing its usage.
//
// SIGINT, SIGTERM and SIGHUP cancel the module's context, except SIGHUP under
// nohup. Later ones are ignored, because one Ctrl-C reaches a module both from
// the terminal and through Ansible, and must not cut its clean-up short. The
// context is also cancelled when standard output is a pipe whose reader has
// gone. Writing to such a pipe does not end the process.
//
// With --detach after the argument, the module leaves its caller's session
// before it changes anything, so that it survives a kill of the caller's process
// group and can clean up. The caller must then pass on signals.
//
// The module writes nothing to standard error, unless the variable
// ANSIBLEGO_PROGRESS asks for its progress and trace lines. That is "-" for standard
// error, or the path of an existing file. Each line then starts with "\x1eprogress ".
func (m Module[P, R]) Main() {
	m.declaration().main()
}

func (d *declaration) main() {
	argv := os.Args[1:]
	if len(argv) == 2 && argv[1] == "--detach" {
		argv = argv[:1]
		d.detachAfterPlanning()
	}
	stdout := os.Stdout
	os.Stdout = os.Stderr // a stray print must not spoil the result
	if os.Getenv("GOGC") == "" {
		// A module is short-lived and keeps most of what it reads, so early collections free little.
		// A program that has asked for even fewer keeps its setting.
		if previous := debug.SetGCPercent(150); previous > 150 {
			debug.SetGCPercent(previous)
		}
	}
	output, status := d.command(withPluginProgress(UntilStopped(stdout)), argv)
	_, err := stdout.Write(append(output, '\n'))
	// Closing it lets the caller go on while the kernel takes this process down.
	if errors.Join(err, stdout.Close()) != nil {
		status = 1
	}
	os.Exit(status)
}

func (d *declaration) command(ctx context.Context, argv []string) (output []byte, status int) {
	if len(argv) == 1 && (argv[0] == "-" || !strings.HasPrefix(argv[0], "-")) {
		args, err := readArgs(argv[0])
		if err != nil {
			return failure(err), 1
		}
		result, ok := d.run(ctx, args, os.LookupEnv)
		if !ok {
			status = 1
		}
		return result, status
	}
	description, err := d.describe()
	if err != nil {
		return failure(err), 1
	}
	switch strings.Join(argv, " ") {
	case "--describe":
		return Marshal(description), 0
	case "", "--help", "-h":
		return []byte(description.usage()), 0
	}
	return []byte(description.usage()), 2
}

func failure(err error) []byte {
	return Marshal(map[string]any{"changed": false, "failed": true, "msg": err.Error()})
}

func readArgs(path string) (string, error) {
	file := os.Stdin
	if path != "-" {
		var err error
		if file, err = os.Open(path); err != nil {
			return "", fmt.Errorf("cannot read the arguments: %w", err)
		}
		defer file.Close()
	}
	tooLarge := fmt.Errorf("cannot read the arguments: they are larger than %d MiB", MaxArgsSize>>20)
	if info, err := file.Stat(); err == nil && info.Size() > MaxArgsSize {
		return "", tooLarge
	}
	text, err := io.ReadAll(io.LimitReader(file, MaxArgsSize+1))
	switch {
	case err != nil:
		return "", fmt.Errorf("cannot read the arguments: %w", err)
	case len(text) > MaxArgsSize:
		return "", tooLarge
	}
	return string(text), nil
}
