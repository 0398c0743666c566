package awsx

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/config"

	"github.com/ansiblego/ansible-go-aws/internal/runstate"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod"
)

// shareCredentials lets the renewer use and leave credentials in the state of the run.
func (c Connection) shareCredentials(ctx context.Context, cfg aws.Config, r *renewer) error {
	if !runstate.Available(ctx) || !r.renewable() {
		return nil
	}
	const variable = "ANSIBLEGO_SHARE_CREDENTIALS"
	wanted, err := ansiblemod.Bool(cmp.Or(setting("", variable), "true"))
	if err != nil {
		return fmt.Errorf("%s: %w", variable, err)
	}
	if wanted {
		r.share(ctx, &sharing{key: func() string { return c.sharingKey(cfg) }})
	}
	return nil
}

// sharingKey stands for everything that may decide which credentials a fetch gives.
// It errs towards too much: a needless difference only costs a fetch.
func (c Connection) sharingKey(cfg aws.Config) string {
	profile := configSource[config.SharedConfig](cfg)
	directory, _ := os.Getwd()
	settings, _ := json.Marshal(profile) // as they were loaded, and with every source_profile
	c.ListActions = nil
	parts := []any{c, cfg.Region, directory, variables(""), string(settings)}

	files := []string{
		setting(string(c.CABundle)), os.Getenv("AWS_CA_BUNDLE"), profile.CustomCABundle,
		os.Getenv("AWS_WEB_IDENTITY_TOKEN_FILE"), os.Getenv("AWS_CONTAINER_AUTHORIZATION_TOKEN_FILE"),
	}
	for p := &profile; p != nil; p = p.Source {
		files = append(files, p.WebIdentityTokenFile)
		if p.SSOAccountID != "" || p.LoginSession != "" {
			files = append(files, loginCaches()...)
		}
		if p.CredentialProcess != "" {
			files = append(files, helperFiles(p.CredentialProcess)...)
		}
	}
	for _, file := range files {
		parts = append(parts, file, fingerprint(file))
	}
	return digest(parts...)
}

// loginCaches returns the files that `aws sso login` and `aws login` write.
func loginCaches() []string {
	directories := []string{
		filepath.Join(awsDirectory(), "sso", "cache"),
		cmp.Or(os.Getenv("AWS_LOGIN_CACHE_DIRECTORY"), filepath.Join(awsDirectory(), "login", "cache")),
	}
	var files []string
	for _, directory := range directories {
		entries, _ := os.ReadDir(directory)
		for _, entry := range entries {
			files = append(files, filepath.Join(directory, entry.Name()))
		}
	}
	return files
}

func awsDirectory() string { return filepath.Dir(config.DefaultSharedConfigFilename()) }

// helperFiles returns what a credential_process is likely to read: all of AWS's
// own configuration, and any word of its command, as in `cat ~/role.json`.
func helperFiles(command string) []string {
	files := append(loginCaches(),
		cmp.Or(os.Getenv("AWS_CONFIG_FILE"), config.DefaultSharedConfigFilename()),
		cmp.Or(os.Getenv("AWS_SHARED_CREDENTIALS_FILE"), config.DefaultSharedCredentialsFilename()),
	)
	command = os.ExpandEnv(command)
	words := strings.FieldsFunc(command, func(r rune) bool { return strings.ContainsRune(" \t\"'=<>|;&()`", r) })
	// What stands between quotes may be a path with spaces.
	words = append(words, strings.Split(command, `"`)...)
	words = append(words, strings.Split(command, `'`)...)
	for _, word := range words {
		if rest, ok := strings.CutPrefix(word, "~/"); ok {
			word = filepath.Join(os.Getenv("HOME"), rest)
		}
		files = append(files, word)
		// The program need not be the first word, as in `env STAGE=live helper`.
		if program, err := exec.LookPath(word); err == nil && program != word {
			files = append(files, program)
		}
	}
	return files
}

// fingerprint changes when what a program would read from the path does.
func fingerprint(path string) string {
	const largestRead = 1 << 20 // a helper's executable may be far larger
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return "missing"
	case info.Mode()&fs.ModeNamedPipe != 0 && !strings.HasPrefix(path, "/dev/"):
		return rand.Text() // to read it would take the token away, so it never counts as the same
	case !info.Mode().IsRegular():
		return "no file"
	case info.Size() > largestRead:
		return fmt.Sprint(info.Size(), info.ModTime().UnixNano())
	}
	content, err := os.ReadFile(path)
	return fmt.Sprintf("%x %v", sha256.Sum256(content), err)
}
