title: Images
differences:
  - id: ami-tags
    what: >-
      `ec2_ami` keeps the tags that a task does not list, as in Ansible 2.x.
    do: >-
      Add `purge_tags: true` to remove them.
    applies:
      ec2_ami: [image_id and tags and no purge_tags]

  - id: ami-name
    what: >-
      An image name that the account has used fails before any write, and in check mode too, where Python reports no
      change. The message names the image.
    do: Put the release in the name.
    applies:
      ec2_ami: [state=present and no image_id and name matches .]

  - id: ami-gone
    what: Deregistering an image id that AWS no longer knows is no change. Python fails.
    applies:
      ec2_ami: [state=absent and keyword ignore_errors]

  - what: >-
      `delete_snapshot` keeps a snapshot that another image uses, with a warning. If one cannot be deleted, the others
      still are, and the task fails naming it.
    applies:
      ec2_ami: [state=absent and delete_snapshot=true]

  - what: Sharing or describing a pending image waits until it is available. A wait that fails returns `image_id`.
    applies:
      ec2_ami: [launch_permissions and wait=false]

  - what: A null or an empty item in `launch_permissions` fails if someone of that kind would lose access.
    do: Give `[]` to take access away.

  - id: copy-equality
    what: >-
      `tag_equality` needs `tags`, and takes only the account's own image. It passes over the source, and with
      `encrypted` over an unencrypted image. Python takes any image with the tags.
    do: Expect one new copy where Python returned the source.
    applies:
      ec2_ami_copy: [tag_equality=true]

  - what: >-
      `ec2_ami_copy` runs in check mode, and tags the copy in the call that makes it.

  - what: >-
      In `ec2_ami_find`, an empty `owner`, `ami_id` or `name` matches nothing, and an empty `sort_start` or `sort_end`
      fails. Ansible 2.6 ignored them.
    do: Use `omit` for an option that should not apply.
    applies:
      ec2_ami_find: [empty owner, empty ami_id, empty name, empty sort_start, empty sort_end]
