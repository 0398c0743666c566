package ec2key

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"encoding/base64"
	"encoding/pem"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/tidwall/gjson"

	"github.com/ansiblego/ansible-go-aws/internal/awstest"
	"github.com/ansiblego/ansible-go-aws/internal/awstest/ec2fake"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod/ansiblemodtest"
)

type args = ansiblemodtest.Args

var generated = args{"name": "deploy"}

type account struct {
	t      *testing.T
	aws    *awstest.Account
	keys   *ec2fake.KeyPairs
	module ansiblemodtest.Module
}

func inAccount(t *testing.T, test func(*account)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		a := awstest.New()
		test(&account{t: t, aws: a, keys: ec2fake.KeyPairsOf(a), module: a.Bind(Module)})
	})
}

func (a *account) ok(task args) gjson.Result {
	a.t.Helper()
	return ansiblemodtest.OK(a.t, a.module, task)
}

func (a *account) converges(task args) gjson.Result {
	a.t.Helper()
	return ansiblemodtest.Converges(a.t, a.module, task, a.aws.Writes)
}

func (a *account) unchanged(task args, warning string) {
	a.t.Helper()
	for _, task := range []args{task.Check(), task} {
		if result := a.ok(task); result.Get("changed").Bool() || !strings.Contains(result.Get("warnings").Raw, warning) {
			a.t.Errorf("want no change and the warning %q, got %s", warning, result.Raw)
		}
	}
}

func (a *account) deny(operation string) {
	a.aws.Before = func(call awstest.Call) error {
		if call.Operation == operation {
			return awstest.Denied
		}
		return nil
	}
}

func imported() args {
	public, _, _ := ed25519.GenerateKey(nil)
	return generated.With(args{"key_material": "ssh-ed25519 " + base64.StdEncoding.EncodeToString(wireFormat(public)) + " me@host\n"})
}

func TestReplacingByImport(t *testing.T) {
	inAccount(t, func(a *account) {
		first, second := imported(), imported()
		a.converges(first.With(args{"tags": args{"team": "web"}, "wait": true, "wait_timeout": "30"}))
		a.unchanged(first, "")
		a.unchanged(second.With(args{"force": false}), "")
		result := a.converges(second)
		if result.Get("key.tags.team").Str != "web" || strings.Count(result.Get("warnings").Raw, "SHA256:") != 2 {
			t.Errorf("got %s", result.Raw)
		}
		a.converges(second.With(args{"tags": args{}}))
	})
}

func TestARefusedReplacementKeepsTheOldKey(t *testing.T) {
	inAccount(t, func(a *account) {
		first, second := imported().With(args{"tags": args{"team": "web"}}), imported()
		a.ok(first)
		a.deny("ImportKeyPair")
		ansiblemodtest.Fails(a.t, a.module, second, "ec2:ImportKeyPair")
		a.deny("CreateKeyPair")
		ansiblemodtest.Fails(a.t, a.module, generated.With(args{"key_type": "rsa", "force": true}), "ec2:CreateKeyPair")
		if a.aws.Count("DeleteKeyPair") > 0 {
			t.Error("the pair was deleted by a caller who cannot make one")
		}

		refusals := 1
		a.aws.Before = func(call awstest.Call) error {
			if in, imports := call.Input.(*ec2.ImportKeyPairInput); imports && !aws.ToBool(in.DryRun) && refusals > 0 {
				refusals--
				return awstest.Refusal("InvalidKey.Format", "no")
			}
			return nil
		}
		ansiblemodtest.Fails(a.t, a.module, second, "The old key was put back")
		a.unchanged(first, "")
		refusals = 2
		ansiblemodtest.Fails(a.t, a.module, second, strings.Fields(first["key_material"].(string))[1])
	})
}

func TestAGeneratedPairIsReplacedOnlyOnRequest(t *testing.T) {
	inAccount(t, func(a *account) {
		a.converges(generated.With(args{"key_material": ""}))
		a.unchanged(generated.With(args{"force": true}), "is kept")
		a.unchanged(generated.With(args{"key_material": *a.keys.Pairs[0].PublicKey}), "")
		a.unchanged(generated.With(args{"key_type": "ed25519"}), "set force=true")
		a.unchanged(generated.With(args{"file_name": filepath.Join(t.TempDir(), "key")}), "does not exist")
		result := a.converges(generated.With(args{"key_type": "ed25519", "force": true}))
		if result.Get("key.private_key").Str != a.keys.PrivateKeys[*a.keys.Pairs[0].KeyPairId] {
			t.Errorf("got %s", result.Raw)
		}
	})
}

func TestGeneratingNeedsNoPermissionForTags(t *testing.T) {
	inAccount(t, func(a *account) {
		a.aws.Before = func(call awstest.Call) error {
			if in, creates := call.Input.(*ec2.CreateKeyPairInput); creates && in.TagSpecifications != nil {
				return awstest.Denied
			}
			return nil
		}
		a.converges(generated)

		a.aws.After = func(call awstest.Call) error {
			if !call.Writes() {
				return nil
			}
			a.aws.After = nil
			return awstest.LostReply
		}
		ansiblemodtest.Fails(a.t, a.module, args{"name": "other"}, "nobody may have this pair's private key")
	})
}

func TestTheFile(t *testing.T) {
	inAccount(t, func(a *account) {
		folder := t.TempDir()
		for _, bad := range []any{folder, filepath.Join(folder, "missing", "key"), " ", nil} {
			ansiblemodtest.Fails(a.t, a.module, generated.With(args{"file_name": bad}), "file_name")
		}
		if a.aws.Writes() > 0 {
			t.Error("a pair was made with nowhere to put its key")
		}
		file := filepath.Join(folder, "key")
		if err := os.WriteFile(file, []byte("another key"), 0o644); err != nil {
			t.Fatal(err)
		}
		a.converges(generated.With(args{"file_name": file}))
		files := contents(t, folder)
		info, err := os.Stat(file)
		if err != nil || info.Mode().Perm() != 0o600 || len(files) != 2 || files[0] != a.keys.PrivateKeys[*a.keys.Pairs[0].KeyPairId] || files[1] != "another key" {
			t.Errorf("the folder holds %q (%v, %v)", files, info, err)
		}
	})
}

// contents returns what the files of a folder hold, in the order of their names.
func contents(t *testing.T, folder string) []string {
	t.Helper()
	names, _ := filepath.Glob(filepath.Join(folder, "*"))
	var texts []string
	for _, name := range names {
		text, err := os.ReadFile(name)
		if err != nil {
			t.Fatal(err)
		}
		texts = append(texts, string(text))
	}
	return texts
}

func TestFormatsOfAPublicKey(t *testing.T) {
	key, _ := rsa.GenerateKey(rand.Reader, 1024)
	der, _ := x509.MarshalPKIXPublicKey(&key.PublicKey)
	blob := base64.StdEncoding.EncodeToString(wireFormat(&key.PublicKey))
	if !strings.HasPrefix(blob, "AAAAB3NzaC1yc2EAAAADAQABAAAAgQ") { // as every 1024-bit key of ssh-keygen's starts
		t.Fatalf("the wire format is %s", blob)
	}
	inAccount(t, func(a *account) {
		a.converges(generated.With(args{"key_material": "ssh-rsa " + blob}))
		for _, text := range []string{
			" ssh-rsa  " + blob + " a: b\r\n",
			"---- BEGIN SSH2 PUBLIC KEY ----\nComment: a \\\nb\n" + blob[:70] + "\n" + blob[70:] + "\n---- END SSH2 PUBLIC KEY ----",
			string(pem.EncodeToMemory(&pem.Block{Type: "PUBLIC KEY", Bytes: der})),
		} {
			a.unchanged(generated.With(args{"key_material": text}), "")
		}
		for _, text := range []string{"ssh-rsa " + blob[:100], "~/.ssh/id_rsa.pub"} {
			ansiblemodtest.Fails(a.t, a.module, generated.With(args{"key_material": text}), "not the whole text")
		}
		private := "-----BEGIN RSA PRIVATE KEY-----\nsecretsecret\n-----END RSA PRIVATE KEY-----"
		if result := ansiblemodtest.Fails(a.t, a.module, generated.With(args{"key_material": private}), "private key"); strings.Contains(result.Raw, "secretsecret") {
			t.Errorf("the key leaked: %s", result.Raw)
		}
	})
}
