package io.warpline.app;

import jakarta.validation.ConstraintViolation;
import jakarta.validation.Validation;
import jakarta.validation.Validator;
import jakarta.validation.constraints.AssertTrue;
import jakarta.validation.constraints.Max;
import jakarta.validation.constraints.Pattern;
import jakarta.validation.constraints.Positive;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.hibernate.validator.PredefinedScopeHibernateValidator;
import org.hibernate.validator.constraints.time.DurationMin;
import org.hibernate.validator.messageinterpolation.ParameterMessageInterpolator;
import org.hibernate.validator.metadata.BeanMetaDataClassNormalizer;
import org.hibernate.validator.spi.properties.ConstrainableExecutable;
import org.hibernate.validator.spi.properties.GetterPropertySelectionStrategy;

/** Checks the Bean Validation constraints of {@link Settings}. */
final class Constraints {
    /** Hibernate Validator then loads no others. */
    private static final Set<String> USED = Stream.of(
                    AssertTrue.class, DurationMin.class, Max.class, Pattern.class, Positive.class)
            .map(Class::getName)
            .collect(Collectors.toSet());

    private static final CompletableFuture<Validator> VALIDATOR = CompletableFuture.supplyAsync(
            Constraints::build, task -> Thread.ofPlatform().name("constraints").start(task));

    private Constraints() {}

    /** Starts loading the validator on a thread of its own, so that it is ready when Quarkus is. */
    static void prepare() {
        var _ = VALIDATOR;
    }

    static Set<ConstraintViolation<Settings>> violatedBy(Settings settings) {
        return VALIDATOR.join().validate(settings);
    }

    private static Validator build() {
        return Validation.byProvider(PredefinedScopeHibernateValidator.class)
                .configure()
                .ignoreXmlConfiguration()
                .builtinConstraints(USED)
                .initializeBeanMetaData(Set.of(Settings.class))
                .beanMetaDataClassNormalizer(new AsSettings())
                .getterPropertySelectionStrategy(new PlainAccessors())
                .messageInterpolator(new ParameterMessageInterpolator(Set.of(Locale.ENGLISH), Locale.ENGLISH, false))
                .buildValidatorFactory()
                .getValidator();
    }

    /** The object's own class is generated. */
    private static final class AsSettings implements BeanMetaDataClassNormalizer {
        @Override
        public <T> Class<? super T> normalize(Class<T> type) {
            @SuppressWarnings("unchecked") // It is a supertype whenever it is returned.
            Class<? super T> declared =
                    Settings.class.isAssignableFrom(type) ? (Class<? super T>) Settings.class : type;
            return declared;
        }
    }

    /** A setting's method has no {@code get} in its name. */
    private static final class PlainAccessors implements GetterPropertySelectionStrategy {
        @Override
        public Optional<String> getProperty(ConstrainableExecutable method) {
            return method.getParameterTypes().length == 0 ? Optional.of(method.getName()) : Optional.empty();
        }

        @Override
        public List<String> getGetterMethodNameCandidates(String property) {
            return List.of(property);
        }
    }
}
