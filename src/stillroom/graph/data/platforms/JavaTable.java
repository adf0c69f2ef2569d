// Writes java.tsv from the public API of the JDK that runs it: java JavaTable.java > java.tsv
import java.lang.reflect.*;
import java.net.URI;
import java.nio.file.*;
import java.util.*;
import java.util.stream.*;

public class JavaTable {
  static final String PACKAGES = "lang io math net nio nio/channels nio/charset nio/file nio/file/attribute "
      + "lang/reflect text time time/chrono time/format time/temporal util util/concurrent "
      + "util/concurrent/atomic util/concurrent/locks util/function util/regex util/stream";
  static final List<String> WIDENING = List.of("byte", "short", "char", "int", "long", "float", "double");
  static final Map<String, Class<?>> types = new TreeMap<>();

  public static void main(String[] arguments) throws Exception {
    var base = FileSystems.getFileSystem(URI.create("jrt:/")).getPath("/modules/java.base/java");
    for (String folder : PACKAGES.split(" ")) {
      for (Path file : Files.list(base.resolve(folder)).toList()) {
        String name = file.getFileName().toString();
        if (!name.matches("\\w+\\.class")) continue;
        var type = Class.forName("java." + folder.replace('/', '.') + "." + name.replace(".class", ""), false, null);
        if (Modifier.isPublic(type.getModifiers())) types.putIfAbsent(type.getSimpleName(), type);
      }
    }
    System.out.println("[]\t\tCloneable Serializable Object\t\tint:length\nboolean\t\t\t\t");
    for (String name : WIDENING) {
      var wider = WIDENING.stream().skip(WIDENING.indexOf(name) + 1).filter(other -> !other.equals("char"));
      System.out.println(name + "\t\t" + join(" ", wider) + "\t\t");
    }
    types.forEach((name, type) -> {
      String supertypes = join(" ", above(type).stream().map(Class::getSimpleName));
      System.out.println(String.join("\t", name, type.getPackageName(), supertypes, lambda(type), members(type)));
    });
  }

  static List<Class<?>> above(Class<?> type) {
    var found = new ArrayList<Class<?>>(List.of(type));
    for (int next = 0; next < found.size(); next++) {
      if (found.get(next).getSuperclass() != null) found.add(found.get(next).getSuperclass());
      found.addAll(List.of(found.get(next).getInterfaces()));
    }
    found.removeAll(List.of(Object.class));
    found.add(Object.class);
    return found.stream().distinct().filter(other -> other != type && types.containsValue(other)).toList();
  }

  static String lambda(Class<?> type) {
    var open = Stream.of(type.getMethods())
        .filter(method -> Modifier.isAbstract(method.getModifiers()) && !method.getName().equals("equals")).toList();
    if (!type.isInterface() || open.stream().map(Method::getName).distinct().count() != 1) return "";
    return open.get(0).getParameterCount() + (open.get(0).getReturnType() == void.class ? " void" : "");
  }

  /** Those that it declares, but for what a look-up among its supertypes would find anyway. */
  static String members(Class<?> type) {
    var byResult = new TreeMap<String, List<String>>();
    var above = above(type).stream().map(JavaTable::declared).toList();
    declared(type).forEach((name, result) -> {
      var inherited = above.stream().map(other -> other.get(name)).filter(Objects::nonNull).distinct().toList();
      if (!inherited.equals(List.of(result))) {
        byResult.computeIfAbsent(result, key -> new ArrayList<>()).add(name);
      }
    });
    return join(" ", byResult.keySet().stream().map(result -> result + ":" + String.join(",", byResult.get(result))));
  }

  static Map<String, String> declared(Class<?> type) {
    var found = new TreeMap<String, String>();
    Stream.<Member>concat(Stream.of(type.getDeclaredMethods()), Stream.of(type.getDeclaredFields())).forEach(member -> {
      if (member.isSynthetic() || (member.getModifiers() & (Modifier.PUBLIC | Modifier.PROTECTED)) == 0) return;
      Type result = member instanceof Method method ? method.getGenericReturnType() : ((Field) member).getGenericType();
      found.merge(member.getName(), spelled(result), JavaTable::either);
    });
    return found;
  }

  /** Of two overloads, one that gives nothing is not the one whose result is used. */
  static String either(String one, String other) {
    return one.equals(other) || other.equals("void") ? one : one.equals("void") ? other : "?";
  }

  static String spelled(Type type) {
    if (type instanceof ParameterizedType generic) return spelled(generic.getRawType());
    if (type instanceof GenericArrayType || type == Object[].class) return "[]";
    if (!(type instanceof Class<?> plain)) return "?";
    if (plain.isArray()) return spelled(plain.getComponentType()) + "[]";
    return plain.isPrimitive() || types.containsValue(plain) ? plain.getSimpleName() : "?";
  }

  static String join(String separator, Stream<String> words) {
    return words.collect(Collectors.joining(separator));
  }
}
