title: Security groups, keys, certificates and profiles
intro: >-
  [Access](access.md) has the rules of these modules.
differences:
  - id: group-order
    what: >-
      New security group rules are authorized before old ones are revoked, so a bad rule costs no old one. At the quota,
      rules are changed in place if they can be, and otherwise revoked first and restored on failure. `diff` is one
      dictionary, with a line for each rule.
    do: At the quota, allow `ec2:DescribeSecurityGroupRules` and `ec2:ModifySecurityGroupRules`.

  - what: Security group names are compared exactly, and one that several VPCs have fails.
    do: Give `vpc_id`.
    applies:
      ec2_security_group: [name and no vpc_id and no group_id]

  - hurts: true
    what: >-
      A security group rule whose `proto` is the number 1, 6, 17 or 58 keeps its ports. Python opens every port for it.
    do: Check that nothing relies on the other ports.
    applies:
      ec2_security_group: [rules.proto matches ^(1|6|17|58)$, rules_egress.proto matches ^(1|6|17|58)$]

  - id: group-input
    what: >-
      Nested lists in a rule work, and so does `all` as the ports of `proto: all`. A rule with no source is dropped with
      a warning. An empty text or a null fails as a rule's only source, in a list of sources or ports, as `group_id`, or
      as the `vpc_id` of a group to keep. So does a `group_id` that matches nothing, with `state: present`.
    do: Define the variable that came out empty.
    applies:
      ec2_security_group: [empty group_id, empty vpc_id]

  - id: key-replace
    what: >-
      Another `key_type` replaces a key pair only with `force: true`, and a refused replacement puts the old key back.
      Tags stay, and always apply. An existing `file_name` is set aside, and the new file has mode 0600. An
      empty or null `file_name` fails, where Python returns the private key.
    do: >-
      Set `force: true` to change the type. Make the file's directory writable.
    applies:
      ec2_key: [key_type and no force, file_name]

  - id: key-result
    what: >-
      Public keys are compared locally, so no scratch key is imported and check mode is right. The result always has
      `key.type`.

  - id: certificate-compare
    what: >-
      Only the first server certificate is compared, whatever its line ends. An omitted `cert` is no change, and another
      chain only warns.
    applies:
      iam_server_certificate: [state=present and cert_chain]

  - what: >-
      A server certificate's `cert`, `key` and `cert_chain` also take paths. Deleting one waits up to 30 seconds for a
      load balancer to let go.

  - id: certificate-result
    what: >-
      A server certificate's result has the keys of Ansible 2.x too, and `server_certificate` is null after a deletion.

  - id: profile-result
    what: >-
      An instance profile's `diff` holds only the name, path, role name and tags, and `{}` for no profile. The role also
      has `assume_role_policy_document_raw`. A mistyped role fails before the old one is taken out.
    do: Read the ARN from `iam_instance_profile`.
