# The key was made for these cases, and protects nothing.
- name: upload
  args: &shop
    state: present
    name: case-shop
    cert: |
      -----BEGIN CERTIFICATE-----
      MIIBhTCCASugAwIBAgIUXjZI6wid+ekWvSONhpg+ImbkpwwwCgYIKoZIzj0EAwIw
      FzEVMBMGA1UEAwwMZXhhbXBsZS50ZXN0MCAXDTI3MDEwNDE4MjQzMFoYDzIxMjYx
      MjExMTgyNDMwWjAXMRUwEwYDVQQDDAxleGFtcGxlLnRlc3QwWTATBgcqhkjOPQIB
      BggqhkjOPQMBBwNCAATMqqKYBG8DKH3MhKpEQK6hi0uGKtx+XUYa11sQHANwOKXH
      E3SJZ8tXzh9Ql9nDqvzEfLwm5GRtuLW3XHJEdBuuo1MwUTAdBgNVHQ4EFgQUpFuu
      8ew2YFPK4CvqtdgvAUqWehgwHwYDVR0jBBgwFoAUpFuu8ew2YFPK4CvqtdgvAUqW
      ehgwDwYDVR0TAQH/BAUwAwEB/zAKBggqhkjOPQQDAgNIADBFAiAcbquuyQ5qwQBO
      P7EgONXfdLUQ5NvK8yLFyDsTCJ6qHwIhAJr02vmxx4AXuZLZ2SZ4IidcZsEmPi+Q
      r5QKk7xUs+ux
      -----END CERTIFICATE-----
    key: |
      -----BEGIN PRIVATE KEY-----
      MIGHAgEAMBMGByqGSM49AgEGCCqGSM49AwEHBG0wawIBAQQg1YHAk5DZ5NMdTqfP
      OsJEscwynWQtaot+NfocMMmuIgqhRANCAATMqqKYBG8DKH3MhKpEQK6hi0uGKtx+
      XUYa11sQHANwOKXHE3SJZ8tXzh9Ql9nDqvzEfLwm5GRtuLW3XHJEdBuu
      -----END PRIVATE KEY-----
  returns: {name: case-shop, cert_path: /}

- name: delete
  given:
    - iam_cert: *shop
  args: {name: case-shop, state: absent}
  returns: {deleted_cert: case-shop}
