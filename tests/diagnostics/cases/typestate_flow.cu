// The rule on the user's own types: branches, loops, early returns, references, helpers and templates.
// NOLINTBEGIN(performance-move-const-arg, bugprone-use-after-move): moves are what is tested.
#include <oxide/device.hpp>
#include <utility>

struct Door {
  [[oxide::device]] int peek() const { return code; }
  [[oxide::consumes, oxide::device]] void close() {}
  [[oxide::device]] int& inside() { return code; }
  int code = 0;
};

struct [[oxide::must_consume]] Ticket {
  [[oxide::consumes, oxide::device]] void punch() const {}
  [[oxide::device]] int number() const { return 1; }
};

[[oxide::device]] Ticket buy() { return {}; }

[[oxide::device]] void straight() {
  Door door;
  door.peek();
  door.close();  // expected-note {{consumed here}}
  door.peek();   // expected-error {{'door' is used after it was consumed [oxide-typestate]}}
  door.close();
}

[[oxide::device]] int member_read() {
  Door door;
  door.close();      // expected-note {{consumed here}}
  return door.code;  // expected-error {{'door' is used after it was consumed}}
}

[[oxide::device]] void one_branch(bool early) {
  Door door;
  if (early) door.close();  // expected-note {{consumed here, on some paths}}
  door.peek();              // expected-error {{'door' is used after it may have been consumed}}
}

[[oxide::device]] void branch_that_leaves(bool early) {
  Door door;
  if (early) return door.close();
  door.peek();
}

[[oxide::device]] void in_loop(int turns) {
  Door door;
  // expected-error@+2 {{'door' is used after it may have been consumed}}
  // expected-note@+1 {{in an earlier turn of the loop}}
  for (int turn = 0; turn < turns; ++turn) door.close();
}

[[oxide::device]] void renewed_in_loop(int turns) {
  Door door;
  for (int turn = 0; turn < turns; ++turn) {
    Door inner;
    inner.close();
    door.close();
    door = Door();
  }
  while (turns-- > 0) {
    door.close();
    break;
  }
}

[[oxide::device]] void through_reference() {
  Door door;
  Door& same = door;
  same.close();  // expected-note {{consumed here}}
  door.peek();   // expected-error {{'door' is used after it was consumed}}
}

[[oxide::device]] void through_pointer() {
  Door front, back;
  Door* chosen = &front;
  chosen = &back;
  chosen->close();  // expected-note {{consumed here}}
  front.peek();
  back.peek();  // expected-error {{'back' is used after it was consumed}}
}

[[oxide::device]] void either(bool which) {
  Door front, back;
  (which ? front : back).close();  // expected-note {{on some paths}}
  front.peek();                    // expected-error {{'front' is used after it may have been consumed}}
}

[[oxide::device]] int reference_into() {
  Door door;
  int& code = door.inside();
  const int copy = code;
  door.close();        // expected-note {{consumed here}}
  return copy + code;  // expected-error {{this refers into 'door', which was consumed}}
}

[[oxide::device]] int kept_from_the_last_turn(int turns) {
  int zero = 0, sum = 0;
  int* last = &zero;
  for (int turn = 0; turn < turns; ++turn) {
    Door door;
    sum += *last;  // expected-error {{this refers into 'door'}}
    last = &door.inside();
    door.close();  // expected-note {{consumed here}}
  }
  return sum;
}

[[oxide::device]] void shut(Door& door) { door.close(); }
[[oxide::device]] void shut_by_pointer(Door* door) { shut(*door); }
[[oxide::device]] void look(const Door& door) { door.peek(); }
[[oxide::device]] void take([[oxide::consumes]] Door) {}

[[oxide::device]] void through_helpers() {
  Door door, other;
  look(door);
  shut_by_pointer(&door);  // expected-note {{consumed here}}
  look(door);              // expected-error {{'door' is used after it was consumed}}
  take(other);             // expected-note {{consumed here}}
  take(other);             // expected-error {{'other' is used after it was consumed}}
}

template <class T>
[[oxide::device]] void close_twice_if(T& thing) {
  thing.close();                                           // expected-note {{consumed here}}
  if constexpr (sizeof(T) == sizeof(Door)) thing.close();  // expected-error {{'thing' is used after it was consumed}}
}
struct Gate : Door {
  int width;
};
[[oxide::device]] void templates(Door& door, Gate& gate) {
  close_twice_if(gate);
  close_twice_if(door);
}

template <class Action>
[[oxide::device]] void perform(Action action) {
  action();
}
[[oxide::device]] void through_lambdas() {
  Door door, other;
  auto finish = [&] { door.close(); };
  door.peek();
  finish();                         // expected-note {{consumed here}}
  door.peek();                      // expected-error {{'door' is used after it was consumed}}
  perform([&] { other.close(); });  // expected-note {{consumed here}}
  other.peek();                     // expected-error {{'other' is used after it was consumed}}
}

struct House {
  Door front, back;
  [[oxide::device]] void lock_up() { back.close(); }
};
[[oxide::device]] void members_and_elements(int which) {
  House house;
  house.lock_up();  // expected-note {{consumed here}}
  house.front.peek();
  house.back.peek();  // expected-error {{'house.back' is used after it was consumed}}
  Door row[3];
  row[0].close();  // expected-note {{consumed here}}
  row[1].peek();
  row[which].peek();  // expected-error {{'row[0]' is used after it was consumed}}
  Door column[3];
  column[which].close();  // expected-error {{cannot tell which element is consumed here}}
}

[[oxide::device]] void copies_and_moves() {
  Door door;
  Door copy = door;              // expected-error {{'Door' cannot be copied}}
  Door moved = std::move(door);  // expected-note {{consumed here}}
  moved.peek();
  door.peek();  // expected-error {{'door' is used after it was consumed}}
}

[[oxide::device]] void never_punched() {
  Ticket ticket = buy();  // expected-note {{comes to life here}}
}  // expected-error {{'ticket' must be consumed, but is still alive when it goes out of scope here}}

[[oxide::device]] void early_return(bool early) {
  Ticket ticket = buy();  // expected-note {{comes to life here}}
  if (early) return;      // expected-error {{'ticket' must be consumed}}
  ticket.punch();
}

[[oxide::device]] void one_path(bool punch) {
  Ticket ticket = buy();  // expected-note {{comes to life here}}
  if (punch) ticket.punch();
}  // expected-error {{on some paths is still alive}}

[[oxide::device]] void every_path(int which) {
  Ticket ticket = buy();
  switch (which) {
    case 0:
      return ticket.punch();
    case 1:
      oxide::debug::trap();
    default:
      ticket.punch();
  }
}

[[oxide::device]] void skipped_by_continue(int turns) {
  for (int turn = 0; turn < turns; ++turn) {
    Ticket ticket = buy();    // expected-note {{comes to life here}}
    if (turn == 3) continue;  // expected-error {{'ticket' must be consumed}}
    ticket.punch();
  }
}

[[oxide::device]] void temporaries() {
  buy().punch();
  buy();           // expected-error {{this 'Ticket' must be consumed, but is thrown away}}
  (void)buy();     // expected-error {{is thrown away}}
  buy().number();  // expected-error {{is thrown away}}
}

[[oxide::device]] void overwritten() {
  Ticket ticket = buy();  // expected-note {{comes to life here}}
  ticket = buy();         // expected-error {{is still alive when it is overwritten here}}
  ticket.punch();
  ticket = buy();
  ticket.punch();
}

[[oxide::device]] Ticket pass_on() {
  Ticket ticket = buy();
  return ticket;
}
[[oxide::device]] void shred([[oxide::consumes]] Ticket) {}
[[oxide::device]] void punch_for_me(const Ticket& ticket) { ticket.punch(); }
[[oxide::device]] void handed_on() {
  Ticket first = pass_on(), second = buy();
  shred(first);
  punch_for_me(second);
  shred(buy());
}

// expected-note@+1 {{comes to life here}}
[[oxide::device]] void sometimes([[oxide::consumes]] Ticket& ticket, bool punch) {
  if (!punch) return;  // expected-error {{'ticket' must be consumed}}
  ticket.punch();
}

struct Pair {
  Ticket out, back;
};
[[oxide::device]] void parts() {
  auto [out, back] = Pair{buy(), buy()};
  out.punch();
  back.punch();
  Pair pair{buy(), buy()};  // expected-note {{comes to life here}}
  pair.out.punch();
}  // expected-error {{'pair.back' must be consumed}}

void on_the_host([[oxide::consumes]] int handle);
void host_code() {
  int handle = 3;
  on_the_host(handle);  // expected-note {{consumed here}}
  on_the_host(handle);  // expected-error {{'handle' is used after it was consumed}}
}

struct Wallet {
  Ticket ticket;
  [[oxide::device]] ~Wallet() { ticket.punch(); }
};
struct Closer {
  [[oxide::device]] explicit Closer(Door& door) : door(door) {}
  [[oxide::device]] ~Closer() { door.close(); }
  Door& door;
};
[[oxide::device]] void destructors(bool early) {
  Wallet wallet{buy()};
  if (early) return;
  Door door;
  {
    Closer closer(door);
  }             // expected-note {{consumed here}}
  door.peek();  // expected-error {{'door' is used after it was consumed}}
  wallet.ticket.punch();  // expected-note {{consumed here}}
}  // expected-error {{'wallet.ticket' is used after it was consumed}}

[[oxide::kernel]] void out_of_sight(int bits) {
  Door door;
  void (*unknown)(Door&) = shut;
  unknown(door);                           // expected-error {{cannot tell whether a call through a pointer consumes this}}
  __builtin_bit_cast(Door, bits).close();  // expected-error {{this forges a consumable object from bits}}
  reinterpret_cast<Door&>(bits).peek();    // expected-error {{this cast forges a consumable object}}
}

[[oxide::device]] void renewed_through_a_reference(Door& door, int turns) {
  for (int turn = 0; turn < turns; ++turn) {
    door.close();
    door = Door();
  }
}

[[oxide::device]] Ticket chosen(bool fresh, [[oxide::consumes]] Ticket old) {
  if (!fresh) return old;
  old.punch();
  return buy();
}

[[oxide::device]] void moved_into_a_lambda() {
  Ticket ticket = buy();
  auto finish = [mine = std::move(ticket)] { mine.punch(); };
  finish();  // expected-note {{consumed here}}
  finish();  // expected-error {{this refers into 'mine', which was consumed}}
}

[[oxide::device]] void in_a_standard_pair() {
  std::pair<Ticket, int> pair(buy(), 1);
  pair.first.punch();
  auto [ticket, number] = std::pair<Ticket, int>(buy(), 2);
  ticket.punch();
}
// NOLINTEND(performance-move-const-arg, bugprone-use-after-move)
