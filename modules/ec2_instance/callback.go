package ec2instance

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"net/url"
	"strings"

	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod"
)

type callback struct {
	Windows  bool   `arg:"windows" default:"false" doc:"Open WinRM over HTTPS on a Windows instance, in place of the callback."`
	Password string `arg:"set_password,no_log" doc:"With windows, the administrator's password."`
	Address  string `arg:"tower_address" doc:"Host of the controller."`
	Template string `arg:"job_template_id" doc:"Id or name of the job template."`
	Key      string `arg:"host_config_key,no_log" doc:"The job template's key for callbacks."`
	Validate *bool  `arg:"validate_certs" doc:"Whether the instance checks the controller's certificate before it sends the key. It does unless this is false."`
}

// linuxScript asks until the controller knows the new host. Old controllers have only version 1 of the API.
const linuxScript = `#!/bin/sh
address=%s
template=%s
key=%s
ask() {
  curl --silent --show-error --globoff %s--output /dev/null --write-out '%%{http_code}' \
    --data-urlencode "host_config_key=$key" "https://$address/api/$1/job_templates/$template/callback/"
}
for attempt in 1 2 3 4 5 6 7 8 9 10; do
  status=$(ask v2)
  [ "$status" = 404 ] && status=$(ask v1)
  [ "$status" = 201 ] && exit 0
  echo "Callback $attempt got the status $status"
  sleep 60
done
exit 1
`

// windowsPassword takes the password in base64, so that none of its characters can end the script.
const windowsPassword = `$password = [Text.Encoding]::UTF8.GetString([Convert]::FromBase64String('%s'))
([ADSI]'WinNT://./Administrator,user').SetPassword($password)
`

const windowsRemoting = `Enable-PSRemoting -Force -SkipNetworkProfileCheck
$certificate = New-SelfSignedCertificate -DnsName $env:COMPUTERNAME -CertStoreLocation Cert:\LocalMachine\My
New-Item -Path WSMan:\localhost\Listener -Transport HTTPS -Address * -CertificateThumbPrint $certificate.Thumbprint -Force
Set-Item -Path WSMan:\localhost\Service\Auth\Basic -Value $true
New-NetFirewallRule -DisplayName 'WinRM over HTTPS' -Direction Inbound -Protocol TCP -LocalPort 5986 -Action Allow
`

// script returns the user data.
func (c *callback) script(ctx context.Context) (string, error) {
	if c.Windows {
		password := ""
		if c.Password != "" {
			password = fmt.Sprintf(windowsPassword, base64.StdEncoding.EncodeToString([]byte(c.Password)))
		}
		return "<powershell>\n" + password + windowsRemoting + "</powershell>\n", nil
	}
	if c.Address == "" || c.Template == "" || c.Key == "" {
		return "", errors.New("aap_callback needs tower_address, job_template_id and host_config_key, unless windows is true")
	}
	address := strings.TrimSuffix(strings.TrimPrefix(c.Address, "https://"), "/")
	insecure := ""
	switch {
	case c.Validate == nil:
		// The task cannot see a callback fail, and Python's script checks nothing.
		ansiblemod.Warnf(ctx, "The instance calls back only if it trusts the certificate of %s. Set aap_callback.validate_certs to true to confirm that, or to false for a self-signed one.", address)
	case !*c.Validate:
		insecure = "--insecure "
	}
	return fmt.Sprintf(linuxScript, shellWord(address), shellWord(url.PathEscape(c.Template)), shellWord(c.Key), insecure), nil
}

func shellWord(text string) string { return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'" }
