#pragma once

#include <QString>

#include <functional>
#include <memory>
#include <optional>
#include <stop_token>

namespace millrace {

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
    [[nodiscard]] std::shared_ptr<void> takeTurn(const std::stop_token& stop, const std::function<void(bool)>& onWait);

    /// For one who has a turn and waits for something else. Another may start until the result is dropped.
    [[nodiscard]] std::shared_ptr<void> lendTurn();

    /// How many heavy statements run at once.
    int turns() const;

    /// For the other files of this folder.
    struct Instance;
    Instance& instance();

private:
    struct State;
    std::unique_ptr<State> state_;
};

} // namespace millrace
