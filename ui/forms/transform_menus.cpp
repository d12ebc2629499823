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
    menu.entries.insert(menu.entries.end(), {divider, "changeType", "detectTypes"});
    return menu;
}

MenuEntry keepRows() {
    return {
        "Keep rows",
        "list-check",
        {"keepTop", "keepBottom", "keepRange", "keepExtreme", divider, "keepDuplicates", "keepBlank", "keepErrors"}};
}

MenuEntry removeRows() {
    return {
        "Remove rows",
        "list-x",
        {"removeTop", "removeBottom", "removeAlternate", divider, "removeDuplicates", "removeBlank", "removeErrors"}};
}

MenuEntry index() {
    return {"Index column", "list-ordered", {"indexFrom0", "indexFrom1", "indexColumn"}};
}

MenuEntry fill() {
    return {"Fill", "arrow-down-to-line", {"fillDown", "fillUp"}};
}

MenuEntry unpivot() {
    return {"Unpivot", "table-rows-split", {"unpivot", "unpivotOthers", "unpivotOnly"}};
}

MenuEntry split() {
    return {"Split", "split", {"splitByDelimiter", "splitByLength", "splitByPositions", "splitByTransition"}};
}

MenuEntry move() {
    return {"Move", "move-horizontal", {"moveLeft", "moveRight", "reorderColumns", "moveToEnd"}};
}

MenuEntry statistics() {
    return {"Statistics",
            "sigma",
            {"sum", "minimum", "maximum", "median", "average", "deviation", divider, "countValues", "countDistinct"}};
}

MenuEntry format() {
    return {"Format",
            "case-sensitive",
            {"lower", "upper", "proper", divider, "trim", "clean", divider, "prefix", "suffix"}};
}

MenuEntry extract() {
    return {"Extract",
            "text-cursor-input",
            {"length",
             "firstCharacters",
             "lastCharacters",
             "textRange",
             divider,
             "textBefore",
             "textAfter",
             "textBetween",
             divider,
             {"Parse", "braces", {"parseJson", "parseXml"}}}};
}

MenuEntry number() {
    return {"Number",
            "calculator",
            {"add",
             "subtract",
             "multiply",
             "divide",
             "integerDivide",
             "modulo",
             "percentage",
             "percentOf",
             divider,
             "round",
             "roundUp",
             "roundDown",
             divider,
             "absolute",
             "sign",
             "isEven",
             "isOdd",
             divider,
             {"Scientific",
              "radical",
              {"square", "cube", "power", "Number.Sqrt", divider, "Number.Exp", "Number.Log10", "Number.Ln",
               "Number.Factorial"}},
             {"Trigonometry",
              "radical",
              {"Number.Sin", "Number.Cos", "Number.Tan", divider, "Number.Asin", "Number.Acos", "Number.Atan"}}}};
}

MenuEntry date() {
    return {
        "Date",
        "calendar",
        {"age",
         "DateTime.Date",
         "DateTime.Time",
         divider,
         {"Year", "calendar", {"Date.Year", "Date.StartOfYear", "Date.EndOfYear"}},
         {"Quarter", "calendar", {"Date.QuarterOfYear", "Date.StartOfQuarter", "Date.EndOfQuarter"}},
         {"Month",
          "calendar",
          {"Date.Month", "Date.MonthName", "Date.StartOfMonth", "Date.EndOfMonth", "Date.DaysInMonth"}},
         {"Week", "calendar", {"Date.WeekOfYear", "Date.WeekOfMonth", "Date.StartOfWeek", "Date.EndOfWeek"}},
         {"Day",
          "calendar",
          {"Date.Day", "Date.DayOfWeekName", "Date.DayOfWeek", "Date.DayOfYear", "Date.StartOfDay", "Date.EndOfDay"}},
         divider,
         {"Time", "clock", {"Time.Hour", "Time.Minute", "Time.Second", "Time.StartOfHour", "Time.EndOfHour"}},
         {"Time zone",
          "globe",
          {"DateTime.AddZone", "DateTimeZone.SwitchZone", "DateTimeZone.ToLocal", "DateTimeZone.ToUtc",
           "DateTimeZone.RemoveZone"}},
         {"Duration",
          "timer",
          {"Duration.Days", "Duration.Hours", "Duration.Minutes", "Duration.Seconds", divider, "totalYears",
           "Duration.TotalDays", "Duration.TotalHours", "Duration.TotalMinutes", "Duration.TotalSeconds"}}}};
}

} // namespace menus

} // namespace millrace::ui
