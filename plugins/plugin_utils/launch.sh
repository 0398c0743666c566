# Finds, installs and starts the executable on a target host. launcher.py completes the script with
# $module, $task_id, $remote_tmp, $in_place, the functions build_for, arguments and environment, and one call.

fail() {
    printf '{"failed": true, "msg": "%s"}\n' "$1"
    exit 1
}

# Without pipelining this script is a file, and it holds the task's secrets.
case $0 in
*/AnsiballZ_*) rm -f "$0" 2>/dev/null ;;
esac

store=

detect_platform() {
    system=$(uname -sm)
    case $system in
    Linux\ *) platform=linux ;;
    *) platform=$(echo "${system% *}" | tr '[:upper:]' '[:lower:]') ;;
    esac
    case $system in
    *\ x86_64) platform=${platform}_amd64 ;;
    *\ aarch64) platform=${platform}_arm64 ;;
    *) platform=${platform}_${system##* } ;;
    esac
}

open_store() {
    user=$(id -u)
    # A become user such as nobody has no home to write in.
    for store in "$remote_tmp/ansible-go-aws-$user" "/tmp/ansible-go-aws-$user"; do
        [ -d "$store" ] || (umask 077 && mkdir -p "$store") 2>/dev/null && break
    done
    case $(ls -ld "$store") in
    d????-??-?*) [ -O "$store" ] && return ;;
    esac
    fail "refusing to run a binary from $store: it must be a directory that only user $user can write. Remove it and run again."
}

intact() {
    [ -f "$1" ] || return
    case $({ sha256sum || shasum -a 256; } <"$1" 2>/dev/null) in
    "$checksum "*) ;;
    *) return 1 ;;
    esac
}

# A checksum takes longer than most modules. So a copy that passed one is dated 2000, and any write moves the date.
mark_as_checked() {
    touch -m -t 200001020000 "$1"
}

unchanged_since_checked() {
    [ -n "$(find "$1" -type f -size "${size}c" -mtime +7300 2>/dev/null)" ]
}

choose_binary() {
    detect_platform
    build_for "$platform"
    open_store
    binary=$store/ansible-go-aws-$platform-$checksum
}

# Sets $binary, or ends the script by asking the controller for it.
locate() {
    binary=$in_place
    [ -x "$binary" ] && return
    choose_binary
    if [ -x "$binary" ]; then
        unchanged_since_checked "$binary" && return
        intact "$binary" && mark_as_checked "$binary" && return
    fi
    printf '{"failed": true, "msg": "%s", "ansible_go_aws_needs": "%s"}\n' \
        "$binary is missing, damaged, or on a file system that forbids running programs" "$platform"
    exit 1
}

install_from() {
    choose_binary
    # Several runs may install at once, so each renames a complete copy into place.
    copy=$store/.ansible-go-aws.$$
    if ! { cp "$1" "$copy" && chmod 700 "$copy" && intact "$copy" && mark_as_checked "$copy" && mv -f "$copy" "$binary"; }; then
        rm -f "$copy"
        fail "could not put a copy of ansible-go-aws with the right SHA-256 in $store. Check that the host has free space and sha256sum or shasum; if it does, install ansible-go-aws again."
    fi
    # The copy that came before stays, so that two controllers with different builds do not keep removing each other's.
    previous=$(ls -dtc "$store/ansible-go-aws-$platform-"* | sed -n 2p)
    for other in "$store/"*"-$platform-"*; do
        [ "$other" = "$binary" ] || [ "$other" = "$previous" ] || rm -f "$other"
    done
}

run() {
    arguments | { environment && exec "$binary" --module "$module" -; }
}

# A binary that runs in place needs no store, and opening one would cost each task several processes.
# The name cannot be guessed.
choose_pid_file() {
    pid_file=${store:-/tmp}/ansible-go-aws-running-$task_id
}

# Over SSH without a terminal, or under sudo, no signal says that Ansible has gone. A write that fails
# does, so this sends an empty line each second, and holds the result back until it has stopped.
run_while_wanted() {
    choose_pid_file
    exec 3>&1
    result=$(
        arguments | { environment && exec "$binary" --module "$module" - --detach 3>&-; } &
        running=$!
        echo "$running" >"$pid_file"
        (
            trap '' PIPE
            while sleep 1 3>&- && echo >&3; do :; done
            kill "$running"
        ) >/dev/null 2>&1 &
        watcher=$!
        # Outlive the module, whatever signal comes, so as to remove the file that `stop` waits on.
        trap 'kill "$running" 2>/dev/null' INT TERM HUP
        wait "$running"
        status=$?
        while kill -0 "$running" 2>/dev/null; do
            wait "$running"
            status=$?
        done
        kill "$watcher" 2>/dev/null
        rm -f "$pid_file"
        exit "$status"
    )
    status=$?
    # A crash of the host can damage a copy and leave its date. Have the next task check one that gave no result.
    if [ -z "$result" ] && [ -n "$store" ]; then
        touch -c "$binary"
    fi
    printf '%s\n' "$result"
    exit "$status"
}

# Cancels the module that run_while_wanted started for this task, and returns when it has ended.
stop() {
    [ -x "$in_place" ] || open_store
    choose_pid_file
    [ -s "$pid_file" ] || sleep 1 # it may be about to start
    [ -O "$pid_file" ] && read -r running <"$pid_file" || return
    kill "$running" 2>/dev/null
    while [ -f "$pid_file" ] && kill -0 "$running" 2>/dev/null; do
        sleep 1
    done
    rm -f "$pid_file"
}
