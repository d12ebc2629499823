#include "runtime/query/duckdb/operator_rows.h"

#include "runtime/query/plan/step_trace.h"

#include <QRegularExpression>

namespace millrace::plan {
namespace {

using engine::Operator;

/// The first operator, from this one down, that may change the number of rows.
const Operator& changing(const Operator& running) {
    static const QStringList keeping{"PROJECTION", "WINDOW",       "STREAMING_WINDOW",
                                     "ORDER_BY",   "COPY_TO_FILE", "BATCH_COPY_TO_FILE"};
    return keeping.contains(running.type) && running.children.size() == 1 ? changing(running.children[0]) : running;
}

const Operator& belowFilter(const Operator& running) {
    return running.type == "FILTER" ? changing(running.children.at(0)) : running;
}

/// Whether the engine has exchanged the two sides. Empty if that cannot be told.
std::optional<bool> isSwapped(const WrittenJoin& join, const Operator& running) {
    static const QRegularExpression outer(R"(Join Type\W+(LEFT|RIGHT)\b)");
    // Columns are numbered as they are written, and the left side is written first.
    static const QRegularExpression keys(R"(\bc(\d+) IS NOT DISTINCT FROM c(\d+)\b)");
    if (const auto side = outer.match(running.details); side.hasMatch() && join.outerLeft != join.outerRight) {
        return (side.captured(1) == "LEFT") != join.outerLeft;
    }
    const auto columns = keys.match(running.details);
    return columns.hasMatch() ? std::optional(columns.captured(1).toInt() > columns.captured(2).toInt()) : std::nullopt;
}

/// Walks down a plan and its operators together.
class Matcher {
public:
    /// `underFilter` says that a filter above may have been moved into this part, in whole or in part.
    Matcher(const WrittenPlan& written, bool underFilter) : written_(written), underFilter_(underFilter) {}

    /// The operator gives the node's rows. Returns whether all beneath them corresponds too.
    bool match(const Node& top, const Operator& giving) {
        const Node& node = changingNode(top);
        const Operator& running = changing(giving);
        rows[&node] = running.rows;
        if (written_.fed.contains(&node) || node.inputs.empty()) {
            return running.type == "TABLE_SCAN" && !running.details.contains("Filters");
        }
        if (node.as<Filter>()) {
            return matchFilter(node, running);
        }
        if (node.as<Join>()) {
            return matchJoin(node, running);
        }
        if (node.as<Append>() && running.type == "UNION" && running.children.size() == node.inputs.size()) {
            return matchInputs(node, running, false);
        }
        const Operator& below = underFilter_ ? running : belowFilter(running);
        if ((node.as<Group>() && running.type.contains("GROUP_BY")) || (node.as<Unpivot>() && below.type == "UNNEST")) {
            return matchInputs(node, below, false);
        }
        return node.as<Distinct>() && &below != &running && match(node.inputs[0]->node(), below);
    }

    NodeRows rows;

private:
    const Node& changingNode(const Node& node) const {
        return !written_.fed.contains(&node) && keepsRowCount(node) ? changingNode(node.inputs[0]->node()) : node;
    }

    bool matchInputs(const Node& node, const Operator& running, bool swapped) {
        bool whole = running.children.size() == node.inputs.size();
        for (size_t i = 0; running.children.size() == node.inputs.size() && i < node.inputs.size(); ++i) {
            whole = match(node.inputs[i]->node(), running.children[swapped ? 1 - i : i]) && whole;
        }
        return whole;
    }

    bool matchFilter(const Node& filter, const Operator& running) {
        // The engine makes one filter of several in a row.
        const Node* input = &filter;
        while (input->as<Filter>() && !written_.fed.contains(input)) {
            input = &changingNode(input->inputs[0]->node());
        }
        if (Matcher below(written_, true); running.type == "FILTER" && below.match(*input, belowFilter(running))) {
            rows.merge(below.rows);
        }
        return false;
    }

    bool matchJoin(const Node& node, const Operator& giving) {
        const auto join = written_.joins.find(&node);
        if (join == written_.joins.end() || (join->second.isFiltered && underFilter_)) {
            return false;
        }
        const Operator& running = join->second.isFiltered ? belowFilter(giving) : giving;
        const auto mayBeReordered = [&](const TableRef& input) {
            return !join->second.outerLeft && !join->second.outerRight && hasJoin(input->node());
        };
        const std::optional<bool> swapped =
            running.type == "HASH_JOIN" ? isSwapped(join->second, running) : std::nullopt;
        return swapped && std::ranges::none_of(node.inputs, mayBeReordered) && matchInputs(node, running, *swapped);
    }

    bool hasJoin(const Node& node) const {
        return written_.joins.contains(&node) ||
               (!written_.fed.contains(&node) &&
                std::ranges::any_of(node.inputs, [this](const TableRef& input) { return hasJoin(input->node()); }));
    }

    const WrittenPlan& written_;
    bool underFilter_;
};

} // namespace

NodeRows rowsFromOperators(const Node& root, const WrittenPlan& written, const engine::Operator& profile,
                           qint64 resultRows) {
    Matcher matcher(written, false);
    // A statement that only counts the rows has one operator more than the plan.
    if (changing(profile).rows == resultRows && changing(profile).type != "UNGROUPED_AGGREGATE") {
        matcher.match(root, profile);
    }
    return matcher.rows;
}

} // namespace millrace::plan
