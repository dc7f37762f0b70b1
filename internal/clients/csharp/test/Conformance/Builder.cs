#nullable enable
using System;
using System.Collections;
using System.Collections.Generic;
using System.Linq;
using System.Reflection;
using System.Text;

// Says that C# cannot hold a value that Go can.
sealed class UnfitException : Exception
{
}

// Builds a value from the words of the line protocol.
static class Builder
{
    public static object? Build(Type type, Queue<string> words)
    {
        type = Nullable.GetUnderlyingType(type) ?? type;
        string word = words.Dequeue();
        switch (word)
        {
            case "null": return null;
            case "true" or "false": return word == "true";
            case "u": return Build(Names.Find(type, Uri.UnescapeDataString(words.Dequeue())), words);
            case "{": return Struct(type, words);
            case "<": return Map(type, words);
            case "[":
                var elements = new List<object?>();
                while (!Ends(words, "]")) elements.Add(Build(ElementOf(type), words));
                return Sequence(type, elements);
        }
        try
        {
            return Scalar(type, word);
        }
        catch (Exception e) when (e is OverflowException or ArgumentOutOfRangeException or DecoderFallbackException)
        {
            throw new UnfitException();
        }
    }

    static object Scalar(Type type, string word)
    {
        string rest = word.Substring(1);
        return word[0] switch
        {
            'i' or 'l' when type.IsEnum => Enum.ToObject(type, Scalar(Enum.GetUnderlyingType(type), word)),
            'i' or 'l' => Convert.ChangeType(decimal.Parse(rest), type),
            'f' => Convert.ChangeType(BitConverter.Int64BitsToDouble(Convert.ToInt64(rest, 16)), type),
            's' => new UTF8Encoding(false, true).GetString(Hex.Parse(word)),
            'b' => Sequence(type, Hex.Parse(word)),
            't' => DateTime.UnixEpoch.AddTicks(checked(long.Parse(rest) * 10)),
            'd' => TimeSpan.FromTicks(long.Parse(rest) / 100),
            _ => throw new FormatException("no value starts as " + word + " does"),
        };
    }

    static bool Ends(Queue<string> words, string bracket) => words.Peek() == bracket && words.Dequeue() == bracket;

    static Type ElementOf(Type type) => type.GetElementType() ?? type.GenericTypeArguments[0];

    static object Sequence(Type type, ICollection elements)
    {
        var array = Array.CreateInstance(ElementOf(type), elements.Count);
        int i = 0;
        foreach (object? element in elements) array.SetValue(element, i++);
        return type.IsArray ? array : type.GetConstructors().Single(c => c.GetParameters().Length == 1).Invoke(new object[] { array });
    }

    static object Map(Type type, Queue<string> words)
    {
        var map = (IDictionary)Activator.CreateInstance(type)!;
        while (!Ends(words, ">")) map.Add(Build(type.GenericTypeArguments[0], words)!, Build(type.GenericTypeArguments[1], words));
        return map;
    }

    static object Struct(Type type, Queue<string> words)
    {
        object value = Activator.CreateInstance(type)!;
        List<FieldInfo> unset = Names.Fields(type).ToList();
        while (!Ends(words, "}"))
        {
            string name = Uri.UnescapeDataString(words.Dequeue()).TrimEnd('_');
            FieldInfo field = unset.First(f => f.Name.TrimEnd('_') == name);
            unset.Remove(field);
            field.SetValue(value, Build(field.FieldType, words));
        }
        return value;
    }
}
