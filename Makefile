# Each target first installs what it lacks, on Debian or Ubuntu. Go must be there already.

LINTER_VERSION := v2.15.0
LINTER ?= .tools/golangci-lint-$(LINTER_VERSION)/golangci-lint

.PHONY: build demo test race faults soak fuzz lint bench compiler rigs

build: compiler
	go build -o bin/talkerd ./cmd/talkerd

# As in: make demo FLAGS='--for 30s'
demo: build
	bin/talkerd demo $(FLAGS)

# One package at a time, since several play sound in real time. Nothing is taken
# from the cache, which cannot see what the end-to-end tests' binary is made of.
test: compiler rigs
	go test -p 1 -parallel 4 -count 1 -timeout 20m $(FLAGS) ./...

# The detector makes the daemon several times slower, so fewer run at once.
race: compiler rigs
	go test -race -p 1 -parallel 2 -count 1 -timeout 60m $(FLAGS) ./...

# As in: make faults FLAGS='-seed 2'
faults: compiler rigs
	go test -v -count 1 -timeout 60m -run KillsAndFreezes ./internal/e2e -args -faults 100 -on-time $(FLAGS)

# As in: make soak FLAGS='-soak 4', for so many hours of input
soak: compiler rigs
	go test -v -count 1 -timeout 12h -run ADayOfInput ./internal/daemon -args -soak 24 $(FLAGS)

# Go fuzzes one target at a time. As in: make fuzz FLAGS='-fuzztime 10m'
fuzz: compiler
	grep -rEo --include '*_test.go' '^func Fuzz\w+' . | while IFS=' ' read -r place target; do \
		go test -run '^$$' -fuzz "^$$target$$" -fuzztime 30s -fuzzminimizetime 5s $(FLAGS) "$$(dirname "$$place")" || exit; \
	done

lint: compiler $(LINTER)
	go vet ./...
	$(LINTER) run ./...

bench: compiler rigs
	go test -p 1 -run '^$$' -bench . -benchmem $(FLAGS) ./...

compiler:
	@tools/provide packages ca-certificates gcc libc6-dev pkg-config portaudio19-dev

rigs:
	@tools/provide packages ffmpeg libasound2-plugins
	@tools/provide program mosquitto mosquitto
	@tools/provide program mosquitto_passwd mosquitto
	@tools/provide program pulseaudio pulseaudio
	@tools/provide program promtool promtool prometheus

$(LINTER):
	GOBIN=$(abspath $(@D)) go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$(LINTER_VERSION)
