	.text
	.file	"tail_library.c"

	.globl	__cyg_profile_func_enter


	.globl	third
	.p2align	4, 0x90
	.type	third,@function
third:
	.cfi_startproc
	#APP
	movq	__llvm_arcprof1_link(%rip), %rcx
	testq	%rcx, %rcx
	je	.Ltmp0
	movq	.L__llvm_arcprof_function(%rip), %r10
	movq	%fs:(%rcx), %rax
	movq	8(%rax), %rcx
	movl	%r10d, %r11d
	addq	%rax, %r10
	cmpq	%r10, (%rcx,%r11)
	jne	.LBB0_3
	incq	8(%rcx,%r11)
	movq	16(%rcx,%r11), %r11
	movq	%r11, 8(%rax)
.Ltmp0:
	#NO_APP
.LBB0_1:
	#APP
	testq	%rcx, %rcx
	js	.LBB0_4
	je	.Ltmp1
	movq	__llvm_arcprof1_link(%rip), %r11
	movq	%fs:(%r11), %r11
	movq	%rcx, 8(%r11)
.Ltmp1:
	#NO_APP
	jmp	leaf@PLT
.LBB0_3:
	movq	%rsp, %r11
	#APP
	leaq	.L__llvm_arcprof_function(%rip), %r10
	callq	*__llvm_arcprof1_link+8(%rip)
	#NO_APP
	movq	%r11, %rcx
	jmp	.LBB0_1
.LBB0_4:
	#APP
	movq	%rcx, %r11
	callq	*__llvm_arcprof1_link+16(%rip)
	#NO_APP
	jmp	leaf@PLT
.Lfunc_end0:
	.size	third, .Lfunc_end0-third
	.cfi_endproc

	.globl	pang
	.p2align	4, 0x90
	.type	pang,@function
pang:
	.cfi_startproc
	#APP
	movq	__llvm_arcprof1_link(%rip), %rcx
	testq	%rcx, %rcx
	je	.Ltmp2
	movq	.L__llvm_arcprof_function.2(%rip), %r10
	movq	%fs:(%rcx), %rax
	movq	8(%rax), %rcx
	movl	%r10d, %r11d
	addq	%rax, %r10
	cmpq	%r10, (%rcx,%r11)
	jne	.LBB1_3
	incq	8(%rcx,%r11)
	movq	16(%rcx,%r11), %r11
	movq	%r11, 8(%rax)
.Ltmp2:
	#NO_APP
.LBB1_1:
	#APP
	testq	%rcx, %rcx
	js	.LBB1_4
	je	.Ltmp3
	movq	__llvm_arcprof1_link(%rip), %r11
	movq	%fs:(%r11), %r11
	movq	%rcx, 8(%r11)
.Ltmp3:
	#NO_APP
	jmp	ping@PLT
.LBB1_3:
	movq	%rsp, %r11
	#APP
	leaq	.L__llvm_arcprof_function.2(%rip), %r10
	callq	*__llvm_arcprof1_link+8(%rip)
	#NO_APP
	movq	%r11, %rcx
	jmp	.LBB1_1
.LBB1_4:
	#APP
	movq	%rcx, %r11
	callq	*__llvm_arcprof1_link+16(%rip)
	#NO_APP
	jmp	ping@PLT
.Lfunc_end1:
	.size	pang, .Lfunc_end1-pang
	.cfi_endproc

	.section	.text.__llvm_arcprof1_start,"axG",@progbits,__llvm_arcprof1_link,comdat
	.hidden	__llvm_arcprof1_start
	.weak	__llvm_arcprof1_start
	.p2align	4, 0x90
	.type	__llvm_arcprof1_start,@function
__llvm_arcprof1_start:
	.cfi_startproc
	pushq	%rbp
	.cfi_def_cfa_offset 16
	.cfi_offset %rbp, -16
	movq	%rsp, %rbp
	.cfi_def_cfa_register %rbp
	pushq	%r15
	pushq	%r14
	pushq	%r13
	pushq	%r12
	pushq	%rbx
	pushq	%rax
	.cfi_offset %rbx, -56
	.cfi_offset %r12, -48
	.cfi_offset %r13, -40
	.cfi_offset %r14, -32
	.cfi_offset %r15, -24
	callq	__errno_location@PLT
	movq	%rax, %rbx
	movl	(%rbx), %r12d
	cmpq	$0, __llvm_arcprof1_link(%rip)
	je	.LBB2_2
.LBB2_1:
	movl	%r12d, (%rbx)
	leaq	-40(%rbp), %rsp
	popq	%rbx
	popq	%r12
	popq	%r13
	popq	%r14
	popq	%r15
	popq	%rbp
	.cfi_def_cfa %rsp, 8
	retq
.LBB2_2:
	.cfi_def_cfa %rbp, 16
	movl	$23, %edi
	callq	getauxval@PLT
	cmpq	$0, %rax
	jne	.LBB2_1
	movq	arcprof_attach@GOTPCREL(%rip), %rax
	cmpq	$0, %rax
	je	.LBB2_6
.LBB2_4:
	leaq	__llvm_arcprof1_link(%rip), %rdi
	movl	$1, %esi
	callq	*%rax
	jmp	.LBB2_1
.LBB2_5:
	callq	dlerror@PLT
	leaq	__llvm_arcprof1_mode(%rip), %rdi
	callq	secure_getenv@PLT
	leaq	__llvm_arcprof1_none(%rip), %rcx
	cmpq	$0, %rax
	cmoveq	%rcx, %rax
	leaq	__llvm_arcprof1_off(%rip), %rsi
	movq	%rax, %rdi
	callq	strcmp@PLT
	cmpl	$0, %eax
	je	.LBB2_1
	jmp	.LBB2_11
.LBB2_6:
	leaq	__llvm_arcprof1_attach(%rip), %rsi
	xorl	%edi, %edi
	callq	dlsym@PLT
	cmpq	$0, %rax
	jne	.LBB2_4
	leaq	__llvm_arcprof1_dlopen(%rip), %rsi
	xorl	%edi, %edi
	callq	dlsym@PLT
	movq	%rax, %r14
	movb	$1, %r15b
	cmpq	$0, %r14
	je	.LBB2_5
	leaq	__llvm_arcprof1_variable(%rip), %rdi
	callq	secure_getenv@PLT
	movq	%rax, %r15
	cmpq	$0, %r15
	sete	%r13b
	leaq	__llvm_arcprof1_path(%rip), %rax
	cmpq	$0, %r15
	movq	%r15, %rdi
	cmoveq	%rax, %rdi
	movl	$258, %esi
	callq	*%r14
	leaq	__llvm_arcprof1_attach(%rip), %rsi
	movq	%rax, %rdi
	callq	dlsym@PLT
	cmpq	$0, %rax
	jne	.LBB2_4
	leaq	__llvm_arcprof1_soname(%rip), %rax
	testb	$1, %r13b
	cmovneq	%rax, %r15
	movq	%r15, %rdi
	movl	$258, %esi
	callq	*%r14
	leaq	__llvm_arcprof1_attach(%rip), %rsi
	movq	%rax, %rdi
	callq	dlsym@PLT
	cmpq	$0, %rax
	jne	.LBB2_4
	xorl	%r15d, %r15d
	jmp	.LBB2_5
.LBB2_11:
	movl	$106496, %edi
	movl	$1, %esi
	xorl	%edx, %edx
	movl	$1048610, %ecx
	movl	$4294967295, %r8d
	xorl	%r9d, %r9d
	callq	mmap@PLT
	movl	$106496, %ecx
	cmpq	%rcx, %rax
	jne	.LBB2_1
	movq	%rsp, %rdi
	addq	$-16, %rdi
	movq	%rdi, %rsp
	movq	$2, (%rdi)
	movl	$1, %esi
	xorl	%edx, %edx
	callq	poll@PLT
	cmpl	$0, %eax
	jne	.LBB2_1
	leaq	__llvm_arcprof1_message(%rip), %rsi
	leaq	__llvm_arcprof1_static(%rip), %rax
	testb	$1, %r15b
	cmovneq	%rax, %rsi
	movl	$120, %edx
	movl	$127, %eax
	testb	$1, %r15b
	cmovneq	%rax, %rdx
	movl	$2, %edi
	callq	write@PLT
	jmp	.LBB2_1
.Lfunc_end2:
	.size	__llvm_arcprof1_start, .Lfunc_end2-__llvm_arcprof1_start
	.cfi_endproc

	.hidden	__llvm_arcprof1_link
	.type	__llvm_arcprof1_link,@object
	.section	.bss.__llvm_arcprof1_link,"awG",@nobits,__llvm_arcprof1_link,comdat
	.weak	__llvm_arcprof1_link
	.p2align	3, 0x0
__llvm_arcprof1_link:
	.zero	40
	.size	__llvm_arcprof1_link, 40

	.hidden	__llvm_arcprof1_note
	.type	__llvm_arcprof1_note,@object
	.section	.note.arcprof,"aG",@note,__llvm_arcprof1_link,comdat
	.weak	__llvm_arcprof1_note
	.p2align	2, 0x0
__llvm_arcprof1_note:
	.long	8
	.long	4
	.long	1
	.asciz	"arcprof"
	.long	(__llvm_arcprof1_link-__llvm_arcprof1_note)-20
	.size	__llvm_arcprof1_note, 24

	.hidden	__llvm_arcprof1_attach
	.type	__llvm_arcprof1_attach,@object
	.section	.rodata.__llvm_arcprof1_attach,"aG",@progbits,__llvm_arcprof1_link,comdat
	.weak	__llvm_arcprof1_attach
__llvm_arcprof1_attach:
	.asciz	"arcprof_attach"
	.size	__llvm_arcprof1_attach, 15

	.hidden	__llvm_arcprof1_dlopen
	.type	__llvm_arcprof1_dlopen,@object
	.section	.rodata.__llvm_arcprof1_dlopen,"aG",@progbits,__llvm_arcprof1_link,comdat
	.weak	__llvm_arcprof1_dlopen
__llvm_arcprof1_dlopen:
	.asciz	"dlopen"
	.size	__llvm_arcprof1_dlopen, 7

	.hidden	__llvm_arcprof1_variable
	.type	__llvm_arcprof1_variable,@object
	.section	.rodata.__llvm_arcprof1_variable,"aG",@progbits,__llvm_arcprof1_link,comdat
	.weak	__llvm_arcprof1_variable
__llvm_arcprof1_variable:
	.asciz	"ARCPROF_RUNTIME"
	.size	__llvm_arcprof1_variable, 16

	.hidden	__llvm_arcprof1_path
	.type	__llvm_arcprof1_path,@object
	.section	.rodata.__llvm_arcprof1_path,"aG",@progbits,__llvm_arcprof1_link,comdat
	.weak	__llvm_arcprof1_path
	.p2align	4, 0x0
__llvm_arcprof1_path:
	.asciz	"/opt/arcprof-v0.1.0/lib/libarcprof.so"
	.size	__llvm_arcprof1_path, 38

	.hidden	__llvm_arcprof1_soname
	.type	__llvm_arcprof1_soname,@object
	.section	.rodata.__llvm_arcprof1_soname,"aG",@progbits,__llvm_arcprof1_link,comdat
	.weak	__llvm_arcprof1_soname
__llvm_arcprof1_soname:
	.asciz	"libarcprof.so"
	.size	__llvm_arcprof1_soname, 14

	.hidden	__llvm_arcprof1_mode
	.type	__llvm_arcprof1_mode,@object
	.section	.rodata.__llvm_arcprof1_mode,"aG",@progbits,__llvm_arcprof1_link,comdat
	.weak	__llvm_arcprof1_mode
__llvm_arcprof1_mode:
	.asciz	"ARCPROF_MODE"
	.size	__llvm_arcprof1_mode, 13

	.hidden	__llvm_arcprof1_off
	.type	__llvm_arcprof1_off,@object
	.section	.rodata.__llvm_arcprof1_off,"aG",@progbits,__llvm_arcprof1_link,comdat
	.weak	__llvm_arcprof1_off
__llvm_arcprof1_off:
	.asciz	"off"
	.size	__llvm_arcprof1_off, 4

	.hidden	__llvm_arcprof1_none
	.type	__llvm_arcprof1_none,@object
	.section	.rodata.__llvm_arcprof1_none,"aG",@progbits,__llvm_arcprof1_link,comdat
	.weak	__llvm_arcprof1_none
__llvm_arcprof1_none:
	.zero	1
	.size	__llvm_arcprof1_none, 1

	.hidden	__llvm_arcprof1_message
	.type	__llvm_arcprof1_message,@object
	.section	.rodata.__llvm_arcprof1_message,"aG",@progbits,__llvm_arcprof1_link,comdat
	.weak	__llvm_arcprof1_message
	.p2align	4, 0x0
__llvm_arcprof1_message:
	.asciz	"arcprof: not recording: cannot load the runtime. Set ARCPROF_RUNTIME to the path of libarcprof.so, or ARCPROF_MODE=off.\n"
	.size	__llvm_arcprof1_message, 121

	.hidden	__llvm_arcprof1_static
	.type	__llvm_arcprof1_static,@object
	.section	.rodata.__llvm_arcprof1_static,"aG",@progbits,__llvm_arcprof1_link,comdat
	.weak	__llvm_arcprof1_static
	.p2align	4, 0x0
__llvm_arcprof1_static:
	.asciz	"arcprof: not recording: the executable is fully static. Add libarcprof.a at the end of its link line, or set ARCPROF_MODE=off.\n"
	.size	__llvm_arcprof1_static, 128

	.section	.init_array.0,"awG",@init_array,__llvm_arcprof1_link,comdat
	.p2align	3, 0x0
	.quad	__llvm_arcprof1_start
	.type	.L__llvm_arcprof_function,@object
	.data
	.p2align	3, 0x0
.L__llvm_arcprof_function:
	.quad	0
	.long	.L__llvm_arcprof_text-.L__llvm_arcprof_function
	.long	.L__llvm_arcprof_text.1-.L__llvm_arcprof_function
	.long	0
	.long	0
	.size	.L__llvm_arcprof_function, 24

	.type	.L__llvm_arcprof_text,@object
	.section	.rodata.str1.1,"aMS",@progbits,1
.L__llvm_arcprof_text:
	.asciz	"third"
	.size	.L__llvm_arcprof_text, 6

	.type	.L__llvm_arcprof_text.1,@object
.L__llvm_arcprof_text.1:
	.asciz	"tail_library.c"
	.size	.L__llvm_arcprof_text.1, 15

	.type	.L__llvm_arcprof_function.2,@object
	.data
	.p2align	3, 0x0
.L__llvm_arcprof_function.2:
	.quad	0
	.long	.L__llvm_arcprof_text.3-.L__llvm_arcprof_function.2
	.long	.L__llvm_arcprof_text.1-.L__llvm_arcprof_function.2
	.long	0
	.long	0
	.size	.L__llvm_arcprof_function.2, 24

	.type	.L__llvm_arcprof_text.3,@object
	.section	.rodata.str1.1,"aMS",@progbits,1
.L__llvm_arcprof_text.3:
	.asciz	"pang"
	.size	.L__llvm_arcprof_text.3, 5

	.weak	arcprof_attach
	.section	".note.GNU-stack","",@progbits
	.addrsig
	.addrsig_sym __llvm_arcprof1_start
	.addrsig_sym __errno_location
	.addrsig_sym getauxval
	.addrsig_sym arcprof_attach
	.addrsig_sym dlsym
	.addrsig_sym secure_getenv
	.addrsig_sym dlerror
	.addrsig_sym strcmp
	.addrsig_sym mmap
	.addrsig_sym poll
	.addrsig_sym write
	.addrsig_sym __llvm_arcprof1_link
	.addrsig_sym __llvm_arcprof1_note
	.addrsig_sym __llvm_arcprof1_attach
	.addrsig_sym __llvm_arcprof1_dlopen
	.addrsig_sym __llvm_arcprof1_variable
	.addrsig_sym __llvm_arcprof1_path
	.addrsig_sym __llvm_arcprof1_soname
	.addrsig_sym __llvm_arcprof1_mode
	.addrsig_sym __llvm_arcprof1_off
	.addrsig_sym __llvm_arcprof1_none
	.addrsig_sym __llvm_arcprof1_message
	.addrsig_sym __llvm_arcprof1_static
	.addrsig_sym .L__llvm_arcprof_function
	.addrsig_sym .L__llvm_arcprof_function.2
