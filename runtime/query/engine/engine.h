#pragma once

#include <QString>

#include <functional>
#include <memory>
#include <optional>
#include <stop_token>

namespace millrace {

class EngineTurn;

/// A DuckDB instance with a memory budget and a spill folder of its own. It starts when it is first used, and any
/// threads may run statements on it at once.
class Engine {
public:
    /// Work that outgrows memory spills to a folder inside `spillFolder`, or the system's temporary one if that is
    /// empty. The budget is half of the machine's memory unless it is given.
    explicit Engine(const QString& spillFolder = {}, std::optional<int> budgetMb = {});
    Engine(const Engine&) = delete;
    Engine& operator=(const Engine&) = delete;
    ~Engine();

    /// Waits until few enough heavy statements are running, and holds a place among them until the result is dropped.
    /// `onWait` is told when a wait starts and ends. Throws Cancelled.
    [[nodiscard]] std::shared_ptr<EngineTurn> takeTurn(const std::stop_token& stop,
                                                       const std::function<void(bool)>& onWait);

    /// How many heavy statements run at once.
    int turns() const;

    /// Of its own threads so far, without what they have done in an evaluation's callbacks.
    double cpuMilliseconds() const;

    /// For the other files of this folder.
    struct Instance;
    Instance& instance();

private:
    friend EngineTurn;

    struct State;
    std::unique_ptr<State> state_;
};

/// A place among an engine's heavy statements.
class EngineTurn : public std::enable_shared_from_this<EngineTurn> {
public:
    explicit EngineTurn(Engine& engine) : engine_(engine) {}
    EngineTurn(const EngineTurn&) = delete;
    EngineTurn& operator=(const EngineTurn&) = delete;
    ~EngineTurn();

    /// Another may start while any result lives. Taking the place back never waits.
    [[nodiscard]] std::shared_ptr<void> lend();

private:
    Engine& engine_;
    int loans_ = 0;
};

} // namespace millrace
