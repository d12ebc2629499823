#include "ui/forms/transform_menus.h"

#include "model/transforms/field.h"

namespace millrace::ui {
namespace {

const MenuEntry divider;

} // namespace

namespace menus {

MenuEntry dataType() {
    MenuEntry menu{"Data type", "shapes", {}};
    for (const transforms::DataType& type : transforms::dataTypes()) {
        menu.entries.emplace_back().transform = "type:" + type.name;
    }
    menu.entries.insert(menu.entries.end(), {divider, "changeType"});
    return menu;
}

MenuEntry keepRows() {
    return {"Keep rows",
            "list-check",
            {"keepTop", "keepBottom", "keepRange", divider, "keepDuplicates", "keepBlank", "keepErrors"}};
}

MenuEntry removeRows() {
    return {"Remove rows",
            "list-x",
            {"removeTop", "removeBottom", divider, "removeDuplicates", "removeBlank", "removeErrors"}};
}

MenuEntry index() {
    return {"Index column", "list-ordered", {"indexFrom0", "indexFrom1", "indexColumn"}};
}

MenuEntry fill() {
    return {"Fill", "arrow-down-to-line", {"fillDown", "fillUp"}};
}

MenuEntry pivot() {
    return {"Pivot", "table-columns-split", {"pivot", divider, "unpivot", "unpivotOthers", "unpivotOnly"}};
}

MenuEntry split() {
    return {"Split", "split", {"splitByDelimiter", "splitByLength", "splitByPositions"}};
}

MenuEntry format() {
    return {"Format",
            "case-sensitive",
            {"lower", "upper", "proper", divider, "trim", "clean", divider, "prefix", "suffix"}};
}

MenuEntry extract() {
    return {"Extract",
            "text-cursor-input",
            {"length", "firstCharacters", "lastCharacters", "textRange", divider, "textBefore", "textAfter",
             "textBetween"}};
}

MenuEntry number() {
    return {"Number",
            "calculator",
            {"add", "subtract", "multiply", "divide", "integerDivide", "modulo", divider, "round", "roundUp",
             "roundDown", divider, "absolute", "sign", "isEven", "isOdd"}};
}

MenuEntry date() {
    return {"Date",
            "calendar",
            {"DateTime.Date",
             "DateTime.Time",
             divider,
             {"Year", "calendar", {"Date.Year", "Date.StartOfYear", "Date.EndOfYear"}},
             {"Quarter", "calendar", {"Date.QuarterOfYear", "Date.StartOfQuarter", "Date.EndOfQuarter"}},
             {"Month", "calendar", {"Date.Month", "Date.MonthName", "Date.StartOfMonth", "Date.EndOfMonth"}},
             {"Week", "calendar", {"Date.WeekOfYear", "Date.StartOfWeek", "Date.EndOfWeek"}},
             {"Day", "calendar", {"Date.Day", "Date.DayOfWeekName", "Date.DayOfWeek", "Date.DayOfYear"}},
             divider,
             "Time.Hour",
             "Time.Minute",
             "Time.Second"}};
}

} // namespace menus

} // namespace millrace::ui
