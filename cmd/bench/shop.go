package main

import (
	"log"
	"math"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"jatlas/jdtls"
)

// The question asked of testdata/shop, whose answer is in another module.
const (
	shopPackage, shopType, shopMethod = "shop", "OrderService", "place"
	shopCaller                        = "OrderController"

	// jvmIdle replaces the minutes after which the daemon stops its JVM, and
	// settleTime is how long it is then left alone.
	jvmIdle    = "JATLAS_JVM_IDLE=3s"
	settleTime = 5 * time.Second
)

func (b *bench) shop() string { return b.copyOf(filepath.Join("testdata", "shop")) }

func (p *project) shopCallers(flags ...string) answer {
	return p.callers(shopType+"#"+shopMethod, "shop.web."+shopCaller, 1, flags...)
}

// importedShop returns a copy of shop that jatlas has answered once. That also
// downloads its dependencies and fills the indexes that projects share.
func (b *bench) importedShop() *project {
	p := b.project(b.shop())
	defer p.stop()
	p.shopCallers()
	return p
}

func (b *bench) coldRows() {
	b.importedShop()
	var search, callers, idle, peak, stockSymbol, stockCallers, stockPeak series
	for run := range b.runs {
		log.Printf("run %d", run+1)
		symbol, answered, memory := b.stockOnShop()
		stockSymbol.add(symbol)
		stockCallers.add(answered)
		stockPeak.add(memory)

		search.add(b.firstSearch())
		answered, atPeak, atRest := b.firstCallers()
		callers.add(answered)
		peak.add(atPeak)
		idle.add(atRest)
	}
	b.report("First `search` on `shop`, empty cache", "s", search, "stock JDT.LS, cold, to its first right symbol", stockSymbol, atMost(1, 50))
	b.report("First complete `callers` on `shop`", "s", callers, "stock JDT.LS, cold, to the same answer", stockCallers, noMore)
	b.report("Memory on `shop`, idle", "MB", idle, "stock JDT.LS's peak", stockPeak, atMost(1, 15))
	b.report("Memory on `shop`, at peak", "MB", peak, "stock JDT.LS's peak", stockPeak, atMost(2, 3))
}

// stockOnShop returns the seconds to the symbol and to its callers, and the peak.
func (b *bench) stockOnShop() (symbol, callers, peak float64) {
	options := b.stock(b.shop())
	began := time.Now()
	server := must(jdtls.Start(b.ctx, options))
	defer kill(server)
	path := b.awaitSymbol(server, shopPackage, shopType)
	symbol = time.Since(began).Seconds()
	at, ok := declaration(path, shopMethod, 1, math.MaxInt)
	if !ok {
		failf("%s does not declare %s", path, shopMethod)
	}
	b.await("JDT.LS to find the caller", symbolPoll, func() bool {
		return slices.ContainsFunc(must(server.IncomingCalls(b.ctx, path, at)), func(c jdtls.Caller) bool { return strings.HasSuffix(c.Type, shopCaller) })
	})
	return symbol, time.Since(began).Seconds(), memoryMB(server.PID(), peakMemory)
}

func (b *bench) firstSearch() float64 {
	p := b.project(b.shop())
	p.home = b.folder("home")
	defer p.stop()
	a := p.ask("search", shopType)
	if len(a.Types) == 0 || a.Types[0].Name != shopPackage+"."+shopType {
		failf("search gives %s", a.output)
	}
	return a.wall
}

// firstCallers returns the seconds to the answer, and the memory at peak and idle.
func (b *bench) firstCallers() (seconds, peak, idle float64) {
	p := b.project(b.shop())
	p.env = []string{jvmIdle}
	defer p.stop()
	a := p.shopCallers()
	status := p.ask("status")
	children := descendants(status.OwnerPID, nil)
	if len(children) == 0 {
		failf("the JVM ended before its memory was read")
	}
	// A JVM may go on to save its indexes, so its peak is followed to its end.
	peaks := make([]float64, len(children))
	b.await("the JVM to stop", 200*time.Millisecond, func() bool {
		ended := true
		for i, pid := range children {
			memory, running := readMemoryMB(pid, peakMemory)
			peaks[i], ended = max(peaks[i], memory), ended && !running
		}
		return ended
	})
	for _, each := range peaks {
		peak += each
	}
	time.Sleep(settleTime)
	return a.wall, a.peak + peak + memoryMB(status.OwnerPID, peakMemory), memoryMB(status.OwnerPID, presentMemory)
}

func (b *bench) warmRow() {
	p, options := b.importedShop(), b.tuned(b.shop())
	firstSymbol := func() float64 {
		began := time.Now()
		server := must(jdtls.Start(b.ctx, options))
		defer server.Close(b.ctx)
		b.awaitSymbol(server, shopPackage, shopType)
		return time.Since(began).Seconds() * 1000
	}
	firstSymbol()
	var ours, theirs series
	for range b.runs {
		theirs.add(firstSymbol())
		ours.add(typical(func() answer { return p.shopCallers("--no-daemon") }))
	}
	b.report("`callers` from a new process on unchanged `shop`, no daemon", "ms", ours, "tuned JDT.LS, warm start, to its first symbol", theirs, atMost(1, 50))
}
