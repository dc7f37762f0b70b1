#nullable enable
using System;
using System.Collections;
using System.Collections.Generic;
using System.Linq;
using System.Reflection;
using System.Text;

// Turns a value into the words of the line protocol.
static class Describer
{
    public static string Describe(object? value)
    {
        var words = new List<string>();
        Add(words, value, typeof(object));
        return string.Join(" ", words);
    }

    static void Add(List<string> words, object? value, Type declared)
    {
        if (Word(value) is string word)
        {
            words.Add(word);
            return;
        }
        Type type = value!.GetType();
        switch (value)
        {
            case IDictionary map:
                words.Add("<");
                foreach (DictionaryEntry pair in map)
                {
                    Add(words, pair.Key, type.GenericTypeArguments[0]);
                    Add(words, pair.Value, type.GenericTypeArguments[1]);
                }
                words.Add(">");
                break;
            case IEnumerable list:
                words.Add("[");
                foreach (object? element in list) Add(words, element, type.GetElementType() ?? type.GenericTypeArguments[0]);
                words.Add("]");
                break;
            default:
                if (declared.IsInterface) words.Add("u " + Uri.EscapeDataString(Names.Plain(type)));
                words.Add("{");
                foreach (FieldInfo field in Names.Fields(type))
                {
                    words.Add(Uri.EscapeDataString(field.Name));
                    Add(words, field.GetValue(value), field.FieldType);
                }
                words.Add("}");
                break;
        }
    }

    // Returns null for a value that takes several words.
    static string? Word(object? value) => value switch
    {
        null => "null",
        bool flag => flag ? "true" : "false",
        float or double => "f" + BitConverter.DoubleToInt64Bits(Convert.ToDouble(value)).ToString("x16"),
        string text => Hex.Format(Encoding.UTF8.GetBytes(text), 's'),
        DateTime time when time.Kind != DateTimeKind.Utc && time != default => "not-UTC",
        DateTime time => "t" + (time - DateTime.UnixEpoch).Ticks / 10,
        TimeSpan duration => "d" + duration.Ticks * 100,
        Enum constant => "l" + constant.ToString("D"),

        // A byte[] pattern would also match an array of sbyte. And Mono 6 tests it by reading an
        // array's header, which can crash on a smaller object, such as a struct with no fields.
        _ when value.GetType() == typeof(byte[]) => Hex.Format((byte[])value),
        Wire.WireList<byte> bytes => Hex.Format(bytes.ToArray()),
        _ => value.GetType().IsPrimitive ? "l" + value : null,
    };
}
