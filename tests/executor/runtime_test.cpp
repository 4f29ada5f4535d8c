#include <catch2/catch.hpp>
#include <map>
#include <random>

#include "cpu/clock.hpp"
#include "cpu/print.hpp"
#include "manifest/cpu_image.hpp"

using namespace oxide::cpu;

TEST_CASE("clocks learn and join as maps of maxima do") {
  constexpr std::size_t kClocks = 6;
  std::mt19937_64 random(1);
  std::vector<std::uint64_t> agents(40);
  for (std::uint64_t& agent : agents) agent = random() >> random() % 64;

  Clock::History history;
  std::array<Clock, kClocks> clocks;
  std::array<std::map<std::uint64_t, Time>, kClocks> models;
  for (Time step = 1; step < 2000; ++step) {
    const std::size_t to = random() % kClocks, from = random() % kClocks;
    if (to == from || random() % 2) {
      const std::uint64_t agent = agents[random() % agents.size()];
      const Time time = 1 + random() % step;
      clocks[to].learn(agent, time);
      models[to][agent] = std::max(models[to][agent], time);
    } else {
      random() % 2 ? clocks[to].join(clocks[from]) : clocks[to].join_later(clocks[from], history);
      for (const auto& [agent, time] : models[from]) models[to][agent] = std::max(models[to][agent], time);
    }
    if (step % 7 != 0) continue;
    for (const std::size_t clock : {to, from})
      REQUIRE(std::ranges::all_of(
          agents, [&](std::uint64_t agent) { return clocks[clock].of(agent) == models[clock][agent]; }));
  }
}

TEST_CASE("the first format of compiled code keeps its numbers and layout") {
  STATIC_REQUIRE(static_cast<int>(Request::Fence) == 34);
  STATIC_REQUIRE(static_cast<int>(Mode::Update) == 21);
  STATIC_REQUIRE(offsetof(Site, file) == 24);
  STATIC_REQUIRE(offsetof(ThreadState, dynamic_shared_bytes) == 112);
  STATIC_REQUIRE(offsetof(Image, read_only) == 72);
  STATIC_REQUIRE(sizeof(KernelCode) == 64);
  STATIC_REQUIRE(sizeof(Variable) == 40);
}

TEST_CASE("printing reads each argument at its own alignment") {
  const struct {
    int small = -7;
    double real = 2.5;
    int width = 4, letter = 'x';
    unsigned mask = 255;
    long long large = 1LL << 40;
    const char* text = "%d";
  } arguments;
  const Printed printed =
      format_message("%d %.2f [%*c] %#x %lld %s 100%% %n %", reinterpret_cast<const std::byte*>(&arguments));
  CHECK(printed.text == "-7 2.50 [   x] 0xff 1099511627776 %d 100% %n %");
  CHECK(printed.arguments == 7);
}
