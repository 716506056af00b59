#!/bin/sh
# Makes sure that one thing the Makefile needs is there: installs it and says so, or names the command to type.
# Usage, from the top of the repository: sh scripts/need.sh browser|npm-packages|postgres|seaweedfs
set -eu

oldest_node=18

have() { command -v "$1" >/dev/null 2>&1; }

# give_up REASON COMMAND
give_up() {
	printf '%s Type this, then run make again:\n\n    %s\n\n' "$1" "$2" >&2
	exit 1
}

as_root() {
	if [ "$(id -u)" = 0 ]; then "$@"; else sudo "$@"; fi
}

# apt_install REASON PACKAGE...
apt_install() {
	reason=$1
	shift
	by_hand="apt-get update && apt-get install -y $*"
	# sudo -n passes where no password is wanted, which is the only hope without a terminal.
	if [ "$(id -u)" != 0 ] && ! { have sudo && { sudo -n true 2>/dev/null || sudo -v; }; }; then
		give_up "$reason Installing it takes root." "su -c '$by_hand'"
	fi
	echo "$reason Installing $* with apt."
	# One unreachable source fails the whole update, while the lists that did arrive may be enough.
	as_root apt-get update -qq || echo "apt-get update failed. Trying with the package lists at hand." >&2
	as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "$@" ||
		give_up "apt could not install $*." "sudo sh -c '$by_hand'"
}

# install_command BREW WINGET DNF PACMAN ZYPPER APK prints how this system installs a package with those names.
install_command() {
	case $(uname -s) in
	Darwin) echo "brew install $1" ;;
	MINGW* | MSYS* | CYGWIN*) echo "winget install $2" ;;
	*)
		if have dnf; then echo "sudo dnf install $3"
		elif have pacman; then echo "sudo pacman -S $4"
		elif have zypper; then echo "sudo zypper install $5"
		elif have apk; then echo "sudo apk add $6"
		else return 1
		fi
		;;
	esac
}

have_browser() {
	[ -z "${ROTE_BROWSER:-}" ] || return 0
	for name in google-chrome google-chrome-stable chromium chromium-browser microsoft-edge microsoft-edge-stable \
		brave-browser brave; do
		# Ubuntu's chromium-browser can be a stub that only asks for the snap, so being on PATH is not enough.
		if have "$name" && "$name" --version >/dev/null 2>&1; then return 0; fi
	done
	for app in "Google Chrome" Chromium "Microsoft Edge" "Brave Browser"; do
		for folder in /Applications "${HOME:-}/Applications"; do
			[ ! -x "$folder/$app.app/Contents/MacOS/$app" ] || return 0
		done
	done
	for program in Google/Chrome/Application/chrome.exe Microsoft/Edge/Application/msedge.exe; do
		for folder in "${PROGRAMFILES:-}" "${PROGRAMFILES:-} (x86)" "${LOCALAPPDATA:-}"; do
			[ ! -x "$folder/$program" ] || return 0
		done
	done
	return 1
}

need_browser() {
	if have_browser; then return; fi
	missing="No Chrome, Chromium, Edge or Brave was found, and ROTE_BROWSER is not set."
	if grep -qsx 'ID=ubuntu' /etc/os-release; then
		# A snap cannot reach a profile in a hidden folder or in /tmp, so Chrome is better wherever it is built.
		cure="sudo snap install chromium"
		if [ "$(uname -m)" = x86_64 ]; then
			deb=google-chrome-stable_current_amd64.deb
			cure="wget https://dl.google.com/linux/direct/$deb && sudo apt-get install -y ./$deb"
		fi
		give_up "$missing Ubuntu has Chromium only as a snap." "$cure"
	elif have apt-get; then
		apt_install "$missing" chromium fonts-liberation
	else
		give_up "$missing" "$(install_command '--cask google-chrome' Google.Chrome chromium chromium chromium chromium ||
			echo 'export ROTE_BROWSER=/path/to/chrome')"
	fi
}

need_node() {
	if ! have node || ! have npm; then
		missing="The checks need Node.js with npm, which was not found."
		if have apt-get; then
			apt_install "$missing" nodejs npm
		else
			give_up "$missing" "$(install_command node OpenJS.NodeJS.LTS 'nodejs npm' 'nodejs npm' npm 'nodejs npm' ||
				echo 'nvm install --lts')"
		fi
	fi
	version=$(node --version)
	major=${version#v}
	if [ "${major%%.*}" -lt "$oldest_node" ]; then
		give_up "The checks need Node.js $oldest_node or later, and this is $version." "nvm install --lts"
	fi
}

need_npm_packages() {
	need_node
	# A copy of the lock file tells what was installed. File times do not, after a checkout.
	installed=node_modules/.installed-lock.json
	if cmp -s package-lock.json "$installed"; then return; fi
	echo "Installing the npm packages of package-lock.json into node_modules/."
	npm ci --include=dev --ignore-scripts --no-audit --no-fund
	cp package-lock.json "$installed"
}

# conda_install REASON PACKAGE COMMAND installs into .tools/, or names the command where there is no micromamba.
conda_install() {
	have micromamba || give_up "$1 Rote installs it with micromamba, which was not found either." "$3"
	echo "$1 Installing $2 from conda-forge into .tools/."
	micromamba create --yes --quiet --prefix "$PWD/.tools/$2" --override-channels --channel conda-forge "$2" ||
		give_up "micromamba could not install $2." "$3"
}

# conda_command PACKAGE
conda_command() { echo "conda create --yes --prefix .tools/$1 --override-channels --channel conda-forge $1"; }

# internal/testbed/servers looks in the same places for this and the next.
need_postgres() {
	for folder in /usr/lib/postgresql/*/bin .tools/postgresql/bin; do
		[ ! -x "$folder/initdb" ] || return 0
	done
	if have initdb; then return; fi
	missing="The tests need PostgreSQL's server, which was not found."
	if have apt-get; then
		apt_install "$missing" postgresql
	else
		conda_install "$missing" postgresql "$(install_command postgresql PostgreSQL.PostgreSQL.17 postgresql-server postgresql \
			postgresql-server postgresql || conda_command postgresql)"
	fi
}

need_seaweedfs() {
	if [ -x .tools/seaweedfs/bin/weed ] || have weed; then return; fi
	by_hand=$(conda_command seaweedfs)
	if have brew; then by_hand="brew install seaweedfs"; fi
	conda_install "The tests need SeaweedFS as an S3-compatible server, and its program weed was not found." seaweedfs "$by_hand"
}

case ${1:-} in
browser) need_browser ;;
npm-packages) need_npm_packages ;;
postgres) need_postgres ;;
seaweedfs) need_seaweedfs ;;
*)
	echo "usage: sh scripts/need.sh browser|npm-packages|postgres|seaweedfs" >&2
	exit 2
	;;
esac
