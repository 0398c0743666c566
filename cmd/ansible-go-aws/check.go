package main

import (
	"errors"
	"io"

	"github.com/spf13/cobra"

	"github.com/ansiblego/ansible-go-aws/internal/check"
	"github.com/ansiblego/ansible-go-aws/internal/check/installed"
	"github.com/ansiblego/ansible-go-aws/internal/cli"
)

func checkCommand() *cobra.Command {
	var asJSON, asPolicy bool
	command := &cobra.Command{
		Use:   "check PATH...",
		Short: "Find what would stop playbooks, roles or task files, without running them",
		Long: `Reads playbooks, roles, task files or whole directories, and reports what would stop them, with the fix.
It runs no task and needs no AWS account. It ends with the AWS tasks that stay on Python, and exits 1 on an error.`,
		Example:           "  ansible-go-aws check site.yml\n  ansible-go-aws check --json roles/\n  ansible-go-aws check --policy site.yml > policy.json",
		Args:              cli.AtLeast(1),
		ValidArgsFunction: cobra.FixedCompletions([]string{"yml", "yaml", "json"}, cobra.ShellCompDirectiveFilterFileExt),
		RunE: func(command *cobra.Command, paths []string) error {
			result := check.Run(paths, func() (installed.Ansible, error) {
				ansible, err := installed.FindAnsible(command.Context())
				own, _ := findInstallation() // without one, an import of our playbooks gets a warning
				ansible.OwnCollections = string(own)
				return ansible, err
			})
			var err error
			if asPolicy {
				err = printPolicy(command.OutOrStdout(), command.ErrOrStderr(), result)
			} else {
				err = printCheck(command.OutOrStdout(), result, asJSON)
			}
			if err != nil {
				return err
			}
			if result.Count(check.Error) > 0 {
				return cli.ErrShown
			}
			return nil
		},
	}
	command.Flags().BoolVar(&asJSON, "json", false, "print the report as JSON")
	command.Flags().BoolVar(&asPolicy, "policy", false, "print the IAM policy that the tasks need")
	command.MarkFlagsMutuallyExclusive("json", "policy")
	return command
}

// printPolicy keeps out for the policy alone, so that it can go straight to a file.
func printPolicy(out, remarks io.Writer, result *check.Result) error {
	policy, err := result.Policy()
	if err == nil {
		_, err = io.WriteString(out, policy.JSON())
	}
	_, remarksErr := io.WriteString(remarks, result.PolicyText(policy))
	return errors.Join(err, remarksErr)
}

func printCheck(out io.Writer, result *check.Result, asJSON bool) error {
	if !asJSON {
		_, err := io.WriteString(out, result.Text())
		return err
	}
	report, err := result.JSON()
	if err != nil {
		return err
	}
	_, err = out.Write(report)
	return err
}
