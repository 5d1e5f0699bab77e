package graph

// Precision says which objects a virtual call is taken to be made on.
type Precision uint8

const (
	// AnySubtype is class hierarchy analysis: every subtype of the call's static
	// type. It is sound for all classes in the snapshot, wherever their objects are
	// made, and needs no walk, so it serves a question in either direction.
	AnySubtype Precision = iota
	// Instantiated is rapid type analysis: the subtypes that a walk towards callees
	// has seen made. It is far more precise in libraries, and sound only if the
	// walk reports each object that it makes or is handed.
	Instantiated
)

// A Dispatcher finds the receivers of virtual calls, for one question about one snapshot. What a call
// runs on a receiver is then fixed by the JVM: see [Classpath.Select] and
// [Type.Runs]. It is not safe for concurrent use.
type Dispatcher struct {
	descendants sparse[[]Type]
	instances   map[Type][]Type       // by static type, the classes made so far
	calls       map[Type][]func(Type) // by static type, the calls that wait for more
}

// NewDispatcher returns a dispatcher for which nothing has been instantiated.
func NewDispatcher() *Dispatcher {
	return &Dispatcher{instances: map[Type][]Type{}, calls: map[Type][]func(Type){}}
}

// Dispatch calls receive once with each type that an object of the static type may
// have. Under AnySubtype they all come at once, nearest first, and abstract types
// are among them, since a lambda or a proxy may implement one. Under Instantiated
// they come in the order of [Dispatcher.Instantiate], now and later.
func (d *Dispatcher) Dispatch(static Type, precision Precision, receive func(Type)) {
	var receivers []Type
	if precision == Instantiated {
		receivers, d.calls[static] = d.instances[static], append(d.calls[static], receive)
	} else {
		receivers = d.descendantsOf(static)
	}
	for _, t := range receivers {
		receive(t)
	}
}

// Instantiate reports that objects of a class are made, and can receive the calls
// on the given static types. It must be called at most once for a class. The JDK's
// types are passed over: overrides of their methods are reached as callbacks.
func (d *Dispatcher) Instantiate(class Type, static ...Type) {
	for _, t := range static {
		if t.Origin() == JDK {
			continue
		}
		d.instances[t] = append(d.instances[t], class)
		for _, receive := range d.calls[t] {
			receive(class)
		}
	}
}

func (d *Dispatcher) descendantsOf(t Type) []Type { return d.descendants.remember(t, t.Descendants) }
