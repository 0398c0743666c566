package iamservercertificate

import (
	"crypto/ecdsa"
	"crypto/ed25519"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"fmt"
	"math/big"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/iam"
	"github.com/tidwall/gjson"

	"github.com/ansiblego/ansible-go-aws/internal/awstest"
	"github.com/ansiblego/ansible-go-aws/internal/awstest/iamfake"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod/ansiblemodtest"
)

type args = ansiblemodtest.Args

var shop = args{"state": "present", "name": "shop"}

type account struct {
	t      *testing.T
	aws    *awstest.Account
	iam    *iamfake.Service
	module ansiblemodtest.Module
	// cert and key belong together.
	cert, key string
}

func inAccount(t *testing.T, test func(*account)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		a := &account{t: t, aws: awstest.New()}
		a.iam = iamfake.Of(a.aws)
		a.module = a.aws.Bind(Module)
		a.cert, a.key = newCertificate(t)
		test(a)
	})
}

func newCertificate(t *testing.T) (cert, key string) {
	t.Helper()
	public, private, _ := ed25519.GenerateKey(nil)
	template := &x509.Certificate{NotAfter: time.Now().Add(time.Hour)}
	der, err := x509.CreateCertificate(rand.Reader, template, template, public, private)
	if err != nil {
		t.Fatal(err)
	}
	keyDER, _ := x509.MarshalPKCS8PrivateKey(private)
	return *certificates{der}.text(), string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: keyDER}))
}

func (a *account) upload() args { return shop.With(args{"cert": a.cert, "key": a.key}) }

func (a *account) converges(task args) gjson.Result {
	a.t.Helper()
	return ansiblemodtest.Converges(a.t, a.module, task, a.aws.Writes)
}

func (a *account) file(content string) string {
	path := filepath.Join(a.t.TempDir(), "pem")
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		a.t.Fatal(err)
	}
	return path
}

func TestOnlyTheCertificateIsCompared(t *testing.T) {
	inAccount(t, func(a *account) {
		a.iam.Lag = 3 * time.Second
		issuer, _ := newCertificate(t)
		other, _ := newCertificate(t)
		arn := a.converges(shop.With(args{"cert": a.file(a.cert + issuer), "key": a.file(a.key)})).Get("arn").Str
		for _, task := range []args{
			shop,
			{"cert": strings.ReplaceAll(a.cert, "\n", "\r\n  "), "key": "/gone"},
			{"cert": a.cert, "cert_chain": other, "name": "SHOP"},
		} {
			result := ansiblemodtest.OK(a.t, a.module, shop.With(task))
			if result.Get("changed").Bool() || result.Get("arn").Str != arn || result.Get("warnings.0").Exists() != (task["cert_chain"] != nil) {
				t.Errorf("got %s", result.Raw)
			}
		}
		ansiblemodtest.Fails(a.t, a.module, shop.With(args{"cert": other}), "different certificate")
	})
}

func TestThePrivateKeyNeverShows(t *testing.T) {
	for _, echoed := range []bool{false, true} {
		inAccount(t, func(a *account) {
			a.aws.Before = func(call awstest.Call) error {
				if in, uploads := call.Input.(*iam.UploadServerCertificateInput); uploads && echoed {
					return awstest.Refusal("ValidationError", "Value '%s' is invalid", *in.PrivateKey)
				}
				return nil
			}
			secret := strings.Split(a.key, "\n")[1]
			other, _ := newCertificate(t)
			for i, task := range []args{
				{"cert": a.cert, "key": a.key},
				{"cert": a.cert, "key": a.file(a.key)},
				{"cert": a.file(a.key + a.cert), "key": a.file(a.key + a.cert)},
				{"cert": a.key + a.cert, "key": a.file(a.key)},
				{"cert": a.key + a.cert, "key": a.file(a.key), "mistyped": true},
				{"cert": a.cert, "cert_chain": []string{a.cert, a.key}, "state": "mistyped"},
				{"cert": a.key, "key": a.cert},
				{"cert": other, "key": a.file(a.key)},
				{"cert": a.cert, "key": secret},
				{"cert": strings.ReplaceAll(a.cert+a.key, "\n", " "), "key": "/gone"},
				{"cert": strings.ReplaceAll(a.key, "\n", " "), "key": "/gone"},
			} {
				result := ansiblemodtest.Run(a.t.Context(), a.t, a.module, shop.With(task).With(args{"name": fmt.Sprint("c", i)}).Diff())
				if strings.Contains(result.Raw, secret) || result.Get("failed").Bool() != (echoed || i > 3) {
					t.Errorf("task %d gave %s", i, result.Raw)
				}
			}
		})
	}
}

func TestDuplicatesAreFoundOnAnyPage(t *testing.T) {
	inAccount(t, func(a *account) {
		a.iam.ShortPages = 1
		cert, key := newCertificate(t)
		a.converges(shop.With(args{"name": "first", "cert": cert, "key": key}))
		a.converges(a.upload().With(args{"dup_ok": false}))
		again := a.upload().With(args{"name": "again", "cert": a.cert + "\n"})
		ansiblemodtest.Fails(a.t, a.module, again.With(args{"dup_ok": false}), "has this certificate as shop")
		a.converges(again)
	})
}

func TestRenamingAndMoving(t *testing.T) {
	inAccount(t, func(a *account) {
		move := shop.With(args{"new_name": "store", "new_path": "/"})
		ansiblemodtest.Fails(a.t, a.module, move, "to rename or move")
		a.converges(a.upload().With(args{"path": "/old/"}))
		predicted := ansiblemodtest.OK(a.t, a.module, move.Check())
		result := a.converges(move)
		arn := *a.iam.State.Certificates["store"].ServerCertificateMetadata.Arn
		if predicted.Get("arn").Str != arn || result.Get("[arn,original_name,original_path]").Raw != `["`+arn+`","shop","/old/"]` {
			t.Errorf("predicted %s, got %s", predicted.Raw, result.Raw)
		}
		a.converges(a.upload())
		ansiblemodtest.Fails(a.t, a.module, move.Check(), "already exists")
	})
}

func TestDeletingWaitsForABalancerToLetGo(t *testing.T) {
	inAccount(t, func(a *account) {
		a.converges(a.upload())
		a.iam.State.Certificates["shop"].InUseUntil = time.Now().Add(40 * time.Second)
		absent := shop.With(args{"state": "absent"})
		ansiblemodtest.Fails(a.t, a.module, absent, "DeleteConflict")
		a.converges(absent)
	})
}

func TestAMissingFileFailsOnlyARealRun(t *testing.T) {
	inAccount(t, func(a *account) {
		task := a.upload().With(args{"cert": "/gone"})
		ansiblemodtest.Fails(a.t, a.module, task, "cert is neither PEM text nor a readable file")
		if !ansiblemodtest.OK(a.t, a.module, task.Check()).Get("changed").Bool() || a.aws.Writes() > 0 {
			t.Error("want a predicted change, and no write")
		}
	})
}

// A private key holds the public one. So with some lengths of the subject, a line of the key is also in the certificate.
func TestMaskingTheKeyLeavesTheCertificateWhole(t *testing.T) {
	inAccount(t, func(a *account) {
		private, _ := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
		keyDER, _ := x509.MarshalPKCS8PrivateKey(private)
		key := string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: keyDER}))
		issuer := &x509.Certificate{Subject: pkix.Name{CommonName: "issuer"}}
		for length := 1; length <= 48; length++ {
			name := strings.Repeat("a", length)
			template := &x509.Certificate{SerialNumber: big.NewInt(1), Subject: pkix.Name{CommonName: name}, NotAfter: time.Now().Add(time.Hour)}
			der, err := x509.CreateCertificate(rand.Reader, template, issuer, private.Public(), private)
			if err != nil {
				t.Fatal(err)
			}
			cert := *certificates{der}.text()
			result := ansiblemodtest.OK(a.t, a.module, shop.With(args{"name": name, "cert": cert, "key": key}))
			if got := result.Get("cert_body").Str; strings.TrimSpace(got) != strings.TrimSpace(cert) {
				t.Errorf("cert_body is %s", got)
			}
		}
	})
}
